"""`paddle.save` and `paddle.load`. Upstream 2.6.2 and 3.3.1 wrote the files in `checkpoints`."""

import collections
import errno
import fractions
import io
import os
import pickle
import random
import re
import subprocess
import sys
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import paddle
from paddle.framework.io import saving

FILES = Path(__file__).parent / "checkpoints"
EXPECTED = dict(np.load(FILES / "expected.npz"))
NAME_TABLE = "StructuredToParameterName@@"
DTYPES = [kind for kind in paddle.dtype if not kind.label.startswith("float8")]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "epoch_7.pdparams"


def saved(obj, **options):
    stream = io.BytesIO()
    paddle.save(obj, stream, **options)
    return stream.getvalue()


def loaded(data, **options):
    return paddle.load(io.BytesIO(data), **options)


@pytest.mark.parametrize("version", ["v262", "v331"])
class TestUpstreamFiles:
    def test_nested(self, version):
        state = paddle.load(FILES / f"{version}_nested.pdparams")
        assert (state["epoch"], state["note"]) == (7, "tiny")
        assert isinstance(state["model"], collections.OrderedDict)
        assert state["model"]["weight"].name == "linear_0.w_0"
        assert_array_equal(state["model"]["weight"].numpy(), EXPECTED["weight"])
        extra = state["extra"]
        assert_array_equal(extra["bf16"].astype("float32").numpy(), EXPECTED["bf16_as_f32"])
        assert [x.tolist() for x in extra["list"]] == [[0, 1, 2], [True, False]]
        assert extra["scalar"].shape == [] and type(extra["array"]) is np.ndarray

    def test_flat(self, version):
        state = paddle.load(FILES / f"{version}_dtypes.pdparams")
        assert [x.dtype.label for x in state.values()] == [
            "bfloat16", "float16", "float64", "complex64",
        ]  # fmt: skip
        assert_array_equal(state["bf16"].numpy(), EXPECTED["bf16_bits"])

    def test_protocol_2(self, version):
        state = paddle.load(FILES / f"{version}_protocol2.pdparams")
        assert_array_equal(state["bias"].numpy(), EXPECTED["bias"])

    def test_one_tensor(self, version):
        x = paddle.load(FILES / f"{version}_tensor.pdtensor")
        assert_array_equal(x.numpy(), EXPECTED["source"])


def test_a_binary_record_is_read_and_written_as_upstream_does():
    record = paddle.load(FILES / "v262_record")
    assert record.tolist() == paddle.load(FILES / "v262_convnet.pdparams")["fc.weight"].tolist()
    assert saved(record, use_binary_format=True) == (FILES / "v262_record").read_bytes()
    with pytest.raises(ValueError, match="inference model"):
        paddle.load(FILES / "v262_model.pdiparams")


@pytest.mark.parametrize("protocol", [2, 3, 4])
@pytest.mark.parametrize("shape", [[], [0, 3], [3], [70, 90]])
def test_round_trip_of_every_dtype(protocol, shape):
    values = paddle.randn(shape).T * 50
    state = {kind.label: values.astype(kind).T for kind in DTYPES}
    data = saved(state, protocol=protocol)
    plain, back = pickle.loads(data), loaded(data)
    assert data[1] == protocol and list(back) == list(state)
    assert plain.pop(NAME_TABLE) == {key: x.name for key, x in state.items()}
    for key, x in state.items():
        assert (back[key].dtype, back[key].name, back[key].is_contiguous()) == (
            x.dtype,
            x.name,
            True,
        )
        assert_array_equal(back[key].numpy(), x.numpy(), strict=True)
        assert_array_equal(plain[key], x.numpy(), strict=True)


def test_other_containers_hold_named_pairs_and_keep_their_arrays():
    x = paddle.ones([2])
    data = saved({"x": [x, x], "array": np.zeros(1), "shape": x.shape})
    assert b"paddle" not in data
    assert pickle.loads(data)["x"][0][0] == x.name
    back = loaded(data)
    assert type(back["array"]) is np.ndarray and back["shape"] == [2]
    back["x"][0].zero_()
    assert back["x"][1].tolist() == [1, 1]
    assert type(loaded(data, return_numpy=True)["x"][0]) is np.ndarray


def test_bare_arrays_become_tensors_if_nothing_is_named():
    back = loaded(saved({"a": np.ones(1), "b": (np.ones(1, "int32"),), "text": np.array(["x"])}))
    assert back["a"].dtype == paddle.float64 and back["b"][0].dtype == paddle.int32
    assert back["text"].tolist() == ["x"]


@pytest.mark.parametrize("protocol", [2, 3, 4])
def test_plain_data_needs_no_trust(protocol):
    values = [None, 2**70, 1j, b"", b"\xff", {1}, frozenset([2]), np.float32(0.5), np.str_("é")]
    values += [np.dtype("int16"), paddle.bfloat16, collections.defaultdict(list, a=[1]), {}]
    assert loaded(saved(values, protocol=protocol)) == values


def test_getattr_may_name_a_dtype_and_nothing_else():
    def attribute(*arguments):
        return pickle.dumps([type("Named", (), {"__reduce__": lambda _: (getattr, arguments)})()])

    assert loaded(attribute(paddle.dtype, paddle.bfloat16.name)) == [paddle.bfloat16]
    for arguments in [(paddle.dtype, "__members__"), (int, paddle.bfloat16.name), ("", "join")]:
        with pytest.raises(ValueError, match=r"needs builtins\.getattr"):
            loaded(attribute(*arguments))


@pytest.mark.parametrize("protocol", range(6))
def test_arrays_that_pickle_wrote(protocol):
    ragged = np.array([np.ones(2), "a"], object)
    arrays = {"f": np.arange(6).reshape(2, 3).T, "big": np.arange(3, dtype=">i4"), "ragged": ragged}
    back = loaded(pickle.dumps(arrays, protocol))
    assert back["f"].tolist() == arrays["f"].tolist() and back["big"].tolist() == [0, 1, 2]
    assert back["ragged"][0].tolist() == [1, 1] and back["ragged"][1] == "a"


def test_a_container_that_holds_itself():
    loop = [paddle.ones([1])]
    loop.append(loop)
    back = loaded(saved({"loop": {"inner": loop}}))["loop"]["inner"]
    assert back[1] is back and back[0].tolist() == [1]


def test_the_name_table_can_be_kept():
    x = paddle.ones([1])
    assert loaded(saved({"x": x}), keep_name_table=True)[NAME_TABLE] == {"x": x.name}
    assert loaded(saved({})) == {}


def test_old_protocols_cut_up_large_arrays(monkeypatch):
    monkeypatch.setattr(saving, "_LARGEST_PIECE", 19)
    x = paddle.arange(10.0).reshape([2, 5])
    data = saved({"w": x}, protocol=2)
    assert pickle.loads(data)["UnpackBigParamInfor@@"] == {
        "w": {"OriginShape": (2, 5), "slices": ["w@@.0", "w@@.1", "w@@.2"]}
    }
    assert loaded(data)["w"].tolist() == x.tolist()


def test_one_stream_holds_several_objects():
    stream = io.BytesIO(saved(paddle.ones([2000])) + saved([2]))
    assert (paddle.load(stream).shape, paddle.load(stream)) == ([2000], [2])


def test_the_generator_state_survives():
    data, first = saved({"cpu": paddle.get_rng_state()}), paddle.rand([3])
    paddle.set_rng_state(loaded(data)["cpu"])
    assert paddle.rand([3]).tolist() == first.tolist()


@pytest.mark.parametrize("options", [{}, {"protocol": 2}, {"safetensors": True}])
def test_saving_makes_no_copy_of_the_data(path, options):
    state = {"w": paddle.zeros([3000, 2000]).T}
    tracemalloc.start()
    try:
        paddle.save(state, path, **options)
        assert tracemalloc.get_traced_memory()[1] < 0.3 * 24e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("protocol", [2, 4])
@pytest.mark.parametrize("dump", [pickle.dumps, saved])
def test_loading_keeps_no_copy_of_the_data(path, protocol, dump):
    state = {str(key): np.full(50_000, key, "float32") for key in range(40)}
    path.write_bytes(dump(state, protocol=protocol))
    tracemalloc.start()
    try:
        back = paddle.load(path)
        assert tracemalloc.get_traced_memory()[1] < 1.3 * 8e6
    finally:
        tracemalloc.stop()
    assert [x[-1].item() for x in back.values()] == list(range(40))


class Call:
    """Pickles as a call."""

    def __init__(self, function, *arguments):
        self.reduced = function, arguments

    def __reduce__(self):
        return self.reduced


class TestTrust:
    def test_a_function_is_refused_by_name_and_not_run(self, path, tmp_path):
        marker = tmp_path / "made"
        path.write_bytes(pickle.dumps({"w": Call(os.mkdir, str(marker))}))
        with pytest.raises(ValueError, match=r"epoch_7.*mkdir.*trusted=True"):
            paddle.load(path)
        assert not marker.exists()

    @pytest.mark.parametrize(
        "value", [Call(eval, "1 + 1"), Call(np.ndarray, (1,), "O"), np.zeros(1, "i4,O")]
    )
    def test_allowed_names_do_only_their_usual_job(self, value):
        with pytest.raises(ValueError, match="not plain data"):
            loaded(pickle.dumps(value))

    def test_a_low_level_tensor_is_read_without_eval(self):
        assert loaded(pickle.dumps([Call(eval, "data", {"data": np.ones(1)})]))[0].tolist() == [1]

    def test_trust_allows_any_class(self):
        data = saved({"rate": fractions.Fraction(1, 3), "w": paddle.ones([1])})
        with pytest.raises(ValueError, match=r"fractions\.Fraction"):
            loaded(data)
        back = loaded(data, trusted=True)
        assert back["rate"] == fractions.Fraction(1, 3) and isinstance(back["w"], paddle.Tensor)


FORMATS = [{}, {"protocol": 2}, {"safetensors": True}, {"use_binary_format": True}]


def sample(options):
    x = paddle.arange(12.0)
    return saved(x if "use_binary_format" in options else {"w": x}, **options)


class TestBadFiles:
    @pytest.mark.parametrize("options", FORMATS)
    def test_every_truncation_is_reported(self, path, options):
        data = sample(options)
        for length in range(len(data)):
            path.write_bytes(data[:length])
            with pytest.raises(ValueError, match=r"epoch_7\.pdparams"):
                paddle.load(path)

    @pytest.mark.parametrize("options", FORMATS[2:])
    def test_damage_gives_a_result_or_a_value_error(self, options):
        data, chance, refusals = sample(options), random.Random(0), 0
        for _ in range(300):
            damaged = bytearray(data)
            damaged[chance.randrange(len(data))] = chance.randrange(256)
            try:
                loaded(damaged)
            except ValueError:
                refusals += 1
        assert refusals > 0

    @pytest.mark.parametrize(
        ("data", "cause"),
        [
            (b"", "empty"),
            (b"PK\x03\x04....", "zip archive"),
            (b"<!DOCTYPE html>", "web page"),
            (b"version https://git-lfs", "Git LFS"),
            (b"hello", "not a checkpoint"),
            (pickle.dumps(np.ones(500))[:900], "truncated"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_the_cause_is_named(self, path, data, cause):
        path.write_bytes(data)
        with pytest.raises(ValueError, match=f"epoch_7.*{cause}"):
            paddle.load(path)

    def test_a_missing_file(self, path):
        with pytest.raises(ValueError, match=r"epoch_7.*does not exist"):
            paddle.load(path)


@pytest.mark.parametrize(
    ("obj", "options", "message"),
    [
        (1, {"protocol": 5}, "protocol must be"),
        (1, {"colour": True}, "'colour'"),
        ([1], {"safetensors": True}, "holds a dict"),
        ({"a": 1}, {"safetensors": True}, "'a'"),
        ({}, {"use_binary_format": True}, "one Tensor"),
        (paddle.framework.Parameter([1], device="meta"), {}, "no values"),
    ],
)
def test_bad_arguments_write_nothing(path, obj, options, message):
    with pytest.raises(ValueError, match=message):
        paddle.save(obj, path, **options)
    assert not list(path.parent.iterdir())


def test_a_layer_is_refused():
    with pytest.raises(ValueError, match="state_dict"):
        saved({"model": pytest.importorskip("paddle.nn").Layer()})


SAVE_UNTIL_KILLED = """
import sys, time, paddle
class Slow:
    def __reduce__(self):
        print("halfway", flush=True)
        time.sleep(60)
paddle.save([paddle.zeros([100_000]), Slow()], sys.argv[1])
"""


class TestAtomicity:
    @pytest.fixture(autouse=True)
    def previous_file_stays_whole(self, path):
        paddle.save({"w": paddle.arange(5)}, path)
        yield
        assert paddle.load(path)["w"].tolist() == [0, 1, 2, 3, 4]

    def test_an_unpicklable_value(self, path):
        with pytest.raises((TypeError, pickle.PickleError)):
            paddle.save({"w": paddle.zeros([5]), "oops": threading.Lock()}, path)
        assert list(path.parent.iterdir()) == [path]

    def test_a_full_disk(self, path, monkeypatch):
        def fail(descriptor):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fail)
        with pytest.raises(OSError, match="epoch_7"):
            paddle.save({}, path)
        assert list(path.parent.iterdir()) == [path]

    def test_a_kill(self, path):
        command = [sys.executable, "-c", SAVE_UNTIL_KILLED, path]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            line = writer.stdout.readline()
            writer.kill()
        assert line == "halfway\n"


@posix_only
def test_links_and_permissions_are_kept(path, tmp_path):
    paddle.save(1, path)
    path.chmod(0o640)
    link = tmp_path / "latest"
    link.symlink_to(path)
    paddle.save(2, link)
    assert link.is_symlink() and paddle.load(path) == 2 and path.stat().st_mode & 0o777 == 0o640


def test_directories_are_created_but_never_replaced(tmp_path):
    paddle.save(1, str(tmp_path / "模型" / "a" / "b"))
    assert paddle.load(tmp_path / "模型" / "a" / "b") == 1
    with pytest.raises(ValueError, match=re.escape("must name a file")):
        paddle.save(1, tmp_path)


def test_async_save_takes_a_snapshot_and_reports_errors(path):
    x = paddle.ones([2])
    paddle.async_save({"x": x}, path)
    x.zero_()
    paddle.clear_async_save_task_queue()
    back = paddle.load(path)["x"]
    assert (back.tolist(), back.name) == ([1, 1], x.name)
    paddle.async_save(x, path, protocol=9)
    with pytest.raises(ValueError, match="protocol"):
        paddle.clear_async_save_task_queue()


class TestSafetensors:
    @pytest.fixture
    def state(self):
        kinds = [kind for kind in paddle.dtype if kind != paddle.complex128]
        state = {kind.label: paddle.arange(6).reshape([2, 3]).astype(kind) for kind in kinds}
        return state | {"empty": paddle.zeros([0, 2]), "scalar": paddle.to_tensor(1.5)}

    @staticmethod
    def summary(state):
        return {key: (x.dtype, x.shape, x.tolist()) for key, x in state.items()}

    def test_round_trip_keeps_the_order(self, state):
        back = loaded(saved(state, safetensors=True))
        assert self.summary(back) == self.summary(state) and list(back) == list(state)

    def test_the_library_reads_ours_and_we_read_its(self, state, path):
        library = pytest.importorskip("safetensors.paddle")
        paddle.save(state, path, safetensors=True)
        assert self.summary(library.load_file(path)) == self.summary(state)
        del state["empty"]
        library.save_file(state, path, metadata={"format": "pd"})
        assert self.summary(paddle.load(path, safetensors=True)) == self.summary(state)
