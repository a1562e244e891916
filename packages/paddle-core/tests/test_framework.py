"""Parameters, places, seeds, flags and versions."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import paddle
from paddle.framework import ParamAttr, Parameter


class TestParameter:
    def test_shares_a_tensor_but_not_its_history(self):
        source = paddle.ones([2]).requires_grad_() * 2
        weight = Parameter(source)
        (weight * 3).backward()
        assert weight.is_leaf and weight.data_ptr() == source.data_ptr()
        assert weight.grad.tolist() == [3, 3] and type(weight * 1) is paddle.Tensor
        assert repr(weight).startswith("Parameter containing:\nTensor(shape=[2]")

    def test_trainable_mirrors_stop_gradient(self):
        weight = Parameter(paddle.ones([1]), False)
        assert weight.stop_gradient and weight.persistable
        weight.trainable = True
        assert not weight.stop_gradient
        with pytest.raises(ValueError, match="bool"):
            weight.trainable = 1

    def test_a_lazy_one_costs_no_memory(self):
        weight = Parameter([10**6, 10**6], "float32", device="meta")
        assert not weight._is_initialized() and "not initialized" in repr(weight)
        assert copy.deepcopy(weight).shape == weight.shape

    def test_a_lazy_one_trains_once_it_has_values(self):
        weight = Parameter(shape=[2], dtype="float64", device="meta")
        weight.set_value(np.ones(2))
        (weight * 2).backward()
        assert weight.grad.tolist() == [2, 2]
        with pytest.raises(RuntimeError, match="initializer"):
            weight.initialize()

    def test_attributes_from_shorthands(self):
        assert ParamAttr._to_attr(False) is False and ParamAttr._to_attr("w").name == "w"
        assert ParamAttr._to_attr(print).initializer is print
        with pytest.raises(TypeError, match="got 1"):
            ParamAttr._to_attr(1)


class TestDevices:
    def test_the_cpu(self):
        assert paddle.set_device("CPU") == paddle.CPUPlace() and paddle.CPUPlace().is_cpu_place()
        assert paddle.get_device() == paddle.device("cpu") == "cpu"
        assert (paddle.device("gpu:1"), paddle.device("cuda", 1).index) == ("cuda:1", 1)

    @pytest.mark.parametrize(
        "request_gpu",
        [
            lambda: paddle.set_device("gpu"),
            lambda: paddle.CUDAPlace(0),
            lambda: paddle.to_tensor(1, place="cuda:0"),
            lambda: paddle.device.cuda.get_device_name(),
            lambda: paddle.get_rng_state("gpu"),
        ],
    )
    def test_a_gpu_is_refused_with_the_reason(self, request_gpu, monkeypatch):
        monkeypatch.setattr("paddle._cuda._outcome", (0, "there is no driver"))
        monkeypatch.setattr("paddle._cuda.in_use", set())
        with pytest.raises(ValueError, match="is not available: there is no driver"):
            request_gpu()

    @pytest.mark.parametrize("name", ["tpu", "gpu:x", 3])
    def test_an_unknown_device_is_named(self, name):
        with pytest.raises(ValueError, match=str(name)):
            paddle.set_device(name)


class TestSeeds:
    def test_the_stream_is_upstreams(self):
        assert paddle.seed(np.int64(1)).initial_seed() == 1
        np.testing.assert_allclose(paddle.rand([2]).numpy(), [0.01787627, 0.76492310], rtol=1e-6)

    def test_a_state_survives_pickling_and_reseeding(self):
        paddle.seed(2**64 - 1)
        state, first = pickle.dumps(paddle.get_rng_state()), paddle.randn([3])
        paddle.Generator().seed()
        paddle.set_rng_state(pickle.loads(state))
        assert paddle.randn([3]).tolist() == first.tolist()
        assert paddle.random.initial_seed() == 2**64 - 1

    @pytest.mark.parametrize("seed", [-1, 2**64, None, "one"])
    def test_a_bad_seed_is_named(self, seed):
        with pytest.raises(TypeError, match=str(seed)):
            paddle.seed(seed)


class TestFlags:
    def test_the_environment_gives_the_first_value(self, monkeypatch):
        monkeypatch.setenv("FLAGS_use_autotune", "true")
        assert paddle.get_flags(["FLAGS_use_autotune"]) == {"FLAGS_use_autotune": True}

    def test_an_error_changes_nothing(self):
        paddle.set_flags({"FLAGS_max_inplace_grad_add": 8})
        with pytest.raises(ValueError, match="FLAGS_colour"):
            paddle.set_flags({"FLAGS_max_inplace_grad_add": 2, "FLAGS_colour": 1})
        assert paddle.get_flags("FLAGS_max_inplace_grad_add") == {"FLAGS_max_inplace_grad_add": 8}

    def test_one_that_would_be_ignored_is_refused(self):
        with pytest.raises(NotImplementedError, match="FLAGS_set_to_1d"):
            paddle.set_flags({"FLAGS_set_to_1d": True})

    def test_the_thread_count(self):
        before = paddle.get_flags("FLAGS_paddle_num_threads")
        paddle.set_flags({"FLAGS_paddle_num_threads": 3})
        assert paddle._C.get_num_threads() == 3
        paddle.set_flags(before)


def test_show_lists_installed_distributions(monkeypatch, capsys):
    from importlib import metadata

    def version(name):
        if name != "paddle-nn":
            raise metadata.PackageNotFoundError(name)
        return "0.4.2"

    monkeypatch.setattr(metadata, "version", version)
    paddle.version.show()
    text = capsys.readouterr().out
    assert "paddle-nn: 0.4.2\n" in text and "paddle-io" not in text


def test_an_impossible_allocation_is_recoverable():
    with pytest.raises(MemoryError, match=r"memory|alloc"):
        paddle.ones([1]).resize_([2**58])
    assert (paddle.ones([2]) + 1).tolist() == [2, 2]


def test_the_package_is_marked_as_typed():
    assert Path(paddle.__file__).with_name("py.typed").exists()
