"""What NVIDIA's own compiler and headers say of the back end. No device is needed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from gpu import simulate

from paddle import _C

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not simulate.WHEELS.exists(), reason="needs the wheels in build/nvidia"),
]

CSRC = Path(__file__).parents[2] / "csrc"
FUNCTORS = re.findall(r"^PD_\w+ARY\((\w+), ([^,]+),", (CSRC / "ops/functors.def").read_text(), re.M)
COMPLEX = re.findall(
    r"\w+",
    re.search(r"kArithmetic\[] = {(.*?)}", (CSRC / "backend/cuda/map.cpp").read_text(), re.S)[1],
)


def chain_of_all(element, traits, among=None):
    """One kernel in which each functor for `element` reads the result of the one before."""
    names = [name for name, domain in FUNCTORS if re.search(traits, domain)]
    names = [name for name in names if among is None or name in among]
    links = ",".join(f"Link<Functor::{name},{i},0,{i}>" for i, name in enumerate(names))
    return f"map<{element},{element},1,true,Chain<{links}>,Source<0,{element},Access::Streaming>>"


INSTANCES = {
    "attention": [
        *("attention<float,1>", "attention_query_grad<Float16,2>"),
        "attention_key_grad<BFloat16,4>",
    ],
    "bounds": ["check<int64_t>"],
    "conv": ["conv<float,true>", "fold<WeightGradient<double>>"],
    "creation": ["arange<float,double>", "uniform<double>", "normal<float>", "integers"],
    "dropout": ["dropout<BFloat16,8>"],
    "gather": [
        *("locate", "gather<int16_t,8>", "find_last_writers", "nonzero"),
        *("scatter<BFloat16,Combine::Add>", "scatter<double,Combine::Max>"),
    ],
    "map": [
        chain_of_all("float", "kFloat|kReal|kAnalytic|kNumbers|kOrdered|kAny"),
        chain_of_all("int64_t", "kInteger|kNumbers|kOrdered|kAny"),
        chain_of_all("Complex<double>", "kAny|kNumbers|kAnalytic", COMPLEX),
        "map<Complex<float>,Float8E4M3,2,false,Chain<>,Source<0,Float8E4M3,Access::Number>>",
    ],
    "matmul": ["matmul<int64_t>"],
    "norm": [
        *("fold<ChannelMoments<Float16,8>>", "fold<BatchNormSums<BFloat16,8>>"),
        *("fold<LayerNormSums<float,4>>", "layer_norm<float,32,4>", "layer_norm_grad<float,256,1>"),
    ],
    "optimizer": [f"update<float,UpdateRule::{rule}>" for rule in ("Adam", "NAdam", "RAdam")],
    "order": ["sort_runs<float>", "merge_runs", "search<int32_t>"],
    "pool": [
        *("max_pool<BFloat16,8>", "max_pool_grad<Float16>", "avg_pool<float,4>"),
        *("avg_pool_grad<double,1>", "resample<float>"),
    ],
    "recurrence": ["cell_step<Cell::Lstm>", "cell_step_grad<Cell::Gru>"],
    "reduce": ["fold<Reduce<Float16,Reduction::Mean,8>>", "fold<FindExtreme<float,true>>"],
    "scan": ["scan<float,Scan::LogSumExp,false>", "scan<int64_t,Scan::ArgMax,false>"],
    "softmax": [
        *("softmax<BFloat16,32,8,false>", "softmax_grad<float,256,4,true>"),
        *("cross_entropy<float,256,4>", "cross_entropy_grad<Float16,32,1>"),
    ],
}


@pytest.mark.parametrize("arch", ["sm_80", "sm_90"])
@pytest.mark.parametrize("header", INSTANCES)
def test_a_family_compiles_to_machine_code(header, arch):
    for function in INSTANCES[header]:
        assert _C.cuda_compile(header, function, arch).startswith(b"\x7fELF")


def test_every_kernel_is_among_those_compiled():
    for path in (CSRC / "backend/cuda/device").glob("*.h"):
        kernels = re.findall(r"void (\w+)\(const \w+Arguments\S*& \w+\)", path.read_text())
        compiled = {function.partition("<")[0] for function in INSTANCES.get(path.stem, [])}
        assert set(kernels) <= compiled, path.name


def test_a_compile_error_shows_the_log():
    with pytest.raises(RuntimeError, match='identifier "absent" is undefined'):
        _C.cuda_compile("map", "absent", "sm_90")


def test_declarations_match_the_headers():
    includes = [f"-isystem{folder / 'include'}" for folder in (simulate.CUDA, simulate.CUDNN)]
    source = Path(simulate.__file__).with_name("declarations.cpp")
    flags = ["-std=c++20", "-fsyntax-only", "-Wno-deprecated-declarations", f"-I{CSRC}"]
    done = subprocess.run(["c++", *flags, *includes, source], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("path", "prefix"),
    [
        (simulate.CUDA / "lib/libcublasLt.so.13", "cublasLt"),
        (simulate.CUDNN / "lib/libcudnn.so.9", "cudnn"),
        (simulate.CUDA / "lib/libcufft.so.12", "cufft"),
        (simulate.CUDA / "lib/libcusolver.so.12", "(?:cusolver|cublas(?!Lt))"),
    ],
)
def test_the_real_libraries_export_what_we_look_up(path, prefix):
    text = "".join(
        (CSRC / "backend/cuda" / name).read_text() for name in ("declarations.h", "libraries.cpp")
    )
    names = set(re.findall(rf'(?:X\(|")({prefix}[\w#]+)', text))
    passes = ("Forward", "BackwardData", "BackwardFilter")
    for blank, choices in (("##pass(##)?", passes), ("##P##", "SD")):
        names = {re.sub(blank, each, name) for name in names for each in choices}
    # In a process of its own, since this one may hold the simulator under the same names.
    look_up = "import ctypes, sys; [ctypes.CDLL(sys.argv[1])[name] for name in sys.argv[2:]]"
    assert len(names) > (6 if prefix == "cufft" else 10)
    subprocess.run([sys.executable, "-c", look_up, path, *names], check=True)


def test_cudnn_compiles_our_attention_graphs(tmp_path, calls):
    program = """
import paddle
from paddle.nn.functional import scaled_dot_product_attention as attend

paddle.set_flags({"FLAGS_cudnn_exhaustive_search": True})
for dtype, heads, dropout, is_causal in [("float16", 2, 0, False), ("bfloat16", 1, 0.1, True)]:
    x, y = (paddle.ones([1, 200, n, 32], dtype, device="gpu") for n in (2, heads))
    attend(x.requires_grad_(), y, y, None, dropout, is_causal).sum().backward()
"""
    noted = tmp_path / "graphs"
    variables = os.environ | {"GPU_SIMULATOR_GRAPHS": str(noted)}
    subprocess.run([sys.executable, "-c", program], env=variables, check=True)
    replay = [sys.executable, "-m", "gpu.replay", noted]
    result = subprocess.run(replay, cwd=CSRC.parent / "tools", capture_output=True, text=True)
    assert result.stdout.splitlines() == ["A100: 4 plans", "H100: 4 plans"], result.stderr
