"""Names, nested structures and the checks on the environment."""

import collections

import pytest

import paddle
from paddle import utils
from paddle.utils import unique_name

Point = collections.namedtuple("Point", ["x", "y"])


def test_a_guard_restores_the_counts_after_an_error():
    with unique_name.guard():
        unique_name.generate("fc")
        with pytest.raises(KeyError, match="infc_0"), unique_name.guard(b"in"):
            raise KeyError(unique_name.generate("fc"))
        assert unique_name.generate("fc") == "fc_1"


def test_structures_keep_their_types_and_order():
    nest = collections.OrderedDict(b=Point(1, [2]), a=("text", None))
    assert utils.flatten(nest) == ["text", None, 1, 2]
    mapped = utils.map_structure(str, nest)
    assert list(mapped.items()) == [("b", Point("1", ["2"])), ("a", ("text", "None"))]
    assert type(mapped) is type(nest) and type(mapped["b"]) is Point and nest["b"].x == 1


def test_tensors_are_leaves():
    assert len(utils.flatten([paddle.ones([3])])) == 1


def test_mismatched_structures():
    with pytest.raises(ValueError, match="2 leaves, but got 1"):
        utils.pack_sequence_as([1, 2], [1])
    with pytest.raises(TypeError, match="list against a tuple"):
        utils.assert_same_structure([1], (1,))
    with pytest.raises(ValueError, match="differ"):
        utils.assert_same_structure([[1]], [1])


def test_try_import_says_what_to_install():
    with pytest.raises(ImportError, match="pip install not_installed"):
        utils.try_import("not_installed.part")
    with pytest.raises(ImportError, match=r"^mine$"):
        utils.try_import("not_installed", "mine")


def test_require_version():
    utils.require_version("3.3.1", "3.3.1.0")
    for bounds in [("3.10",), ("2", "3.3")]:
        with pytest.raises(RuntimeError, match="VersionError"):
            utils.require_version(*bounds)


def test_deprecation_levels():
    with pytest.warns(UserWarning, match="Use fabs"):
        assert utils.deprecated("fabs", level=1)(abs)(-1) == 1
    with pytest.raises(RuntimeError, match="abs is deprecated"):
        utils.deprecated(level=2)(abs)(-1)


def test_a_later_deprecation_does_not_warn_yet(recwarn):
    assert utils.deprecated(since="9.0", level=1)(abs)(-1) == 1
    assert not recwarn


def test_convert_to_list():
    assert utils.convert_to_list((1, 2), 2, "stride") == [1, 2]
    for bad in ([1], 1.5, ["a", "b"]):
        with pytest.raises(ValueError, match="stride must be one int or 2"):
            utils.convert_to_list(bad, 2, "stride")
