"""The GPU simulator, driven through ctypes with kernels that the real NVRTC compiles."""

import ctypes as c
import functools
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from gpu import simulate
from scipy import special

pytestmark = pytest.mark.skipif(
    not simulate.WHEELS.exists(),
    reason="NVIDIA's wheels are not in build/nvidia; `python -m gpu.simulate true` fetches them",
)

INVALID_VALUE, OUT_OF_MEMORY, NO_DEVICE, INVALID_CONTEXT = 1, 2, 100, 201
INVALID_PTX, INVALID_HANDLE, ILLEGAL_ADDRESS, DEADLOCK, MISALIGNED = 218, 400, 700, 702, 716
Pointer, Size = c.c_void_p, c.c_size_t
RANDOM = np.random.default_rng(0)


@functools.cache
def to_ptx(source):
    c.CDLL(simulate.CUDA / "lib/libnvrtc-builtins.so.13.0")
    nvrtc = c.CDLL(simulate.CUDA / "lib/libnvrtc.so.13")
    program, size = Pointer(), Size()
    nvrtc.nvrtcCreateProgram(c.byref(program), source.encode(), b"test.cu", 0, None, None)
    options = (c.c_char_p * 2)(b"--gpu-architecture=compute_90", b"--std=c++20")
    failed = nvrtc.nvrtcCompileProgram(program, len(options), options)
    getter = "nvrtcGetProgramLog" if failed else "nvrtcGetPTX"
    getattr(nvrtc, getter + "Size")(program, c.byref(size))
    text = c.create_string_buffer(size.value)
    getattr(nvrtc, getter)(program, text)
    nvrtc.nvrtcDestroyProgram(c.byref(program))
    assert not failed, text.value.decode()
    return text.value


class StatusError(Exception):
    pass


def fails(status):
    return pytest.raises(StatusError, match=f"^{status}$")


class Gpu:
    """Its attributes are the library's functions, which raise any status but success."""

    def __init__(self, path):
        self.library = c.CDLL(path)
        self.cuInit(0)
        self.select(0)

    def __getattr__(self, name):
        def call(*arguments):
            if status := getattr(self.library, name)(*arguments):
                raise StatusError(status)

        return call

    def create(self, function, *arguments):
        handle = Pointer()
        getattr(self, function)(c.byref(handle), *arguments)
        return handle

    def select(self, device):
        self.cuCtxSetCurrent(self.create("cuDevicePrimaryCtxRetain", device))

    def allocate(self, size):
        return self.create("cuMemAlloc_v2", Size(size))

    def upload(self, array):
        address = self.allocate(array.nbytes)
        self.cuMemcpyHtoDAsync_v2(address, array.tobytes(), Size(array.nbytes), None)
        return address

    def download(self, address, shape, dtype, stream=None):
        array = np.empty(shape, dtype)
        self.cuMemcpyDtoHAsync_v2(Pointer(array.ctypes.data), address, Size(array.nbytes), stream)
        return array

    def kernel(self, source):
        module = self.create("cuModuleLoadData", to_ptx(source))
        return self.create("cuModuleGetFunction", module, b"run")

    def launch(self, kernel, *values, grid=(1, 1, 1), block=(32, 1, 1), shared=0):
        arguments = (Pointer * len(values))(*map(c.addressof, values))
        self.cuLaunchKernel(kernel, *grid, *block, shared, None, arguments, None)

    def evaluate(self, expressions, x, y, dtype=None, preamble=""):
        """One row for each C++ expression in `x` and `y`."""
        dtype = np.dtype(dtype or x.dtype)
        rows = "".join(f"out[{k} * n + i] = {text};\n" for k, text in enumerate(expressions))
        kernel = self.kernel(f"""
            using T = {C_TYPES[x.dtype.name]};
            {preamble}
            extern "C" __global__ void run(T* xs, T* ys, {C_TYPES[dtype.name]}* out, int n) {{
              const int i = blockIdx.x * blockDim.x + threadIdx.x;
              if (i >= n) return;
              const T x = xs[i], y = ys[i];
              {rows}
            }}""")
        out = self.allocate(len(expressions) * x.size * dtype.itemsize)
        grid = (-(-x.size // 256), 1, 1)
        values = self.upload(x), self.upload(y), out, c.c_int(x.size)
        self.launch(kernel, *values, grid=grid, block=(256, 1, 1))
        return self.download(out, (len(expressions), x.size), dtype)


C_TYPES = {"float32": "float", "float64": "double"} | {
    sign + name: f"{'unsigned' if sign else 'signed'} {spelling}"
    for sign in ("", "u")
    for name, spelling in [
        ("int8", "char"),
        ("int16", "short"),
        ("int32", "int"),
        ("int64", "long"),
    ]
}


@pytest.fixture(scope="module")
def library():
    simulate.prepare()
    return simulate.LIBRARY


@pytest.fixture
def gpu(library, tmp_path, monkeypatch):
    """A copy of the library, since a fault spoils its context for good."""
    for name in ("CUDA_VISIBLE_DEVICES", "GPU_SIMULATOR_MEMORY", "GPU_SIMULATOR_REFUSE"):
        monkeypatch.delenv(name, raising=False)
    return Gpu(shutil.copy(library, tmp_path))


def all_pairs(values):
    return [grid.ravel() for grid in np.meshgrid(values, values)]


# The interpreter

MATH = {
    **{
        f"{name}(x)": getattr(np, name)
        for name in "exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh".split()  # noqa: SIM905
    },
    **{
        f"{name}(x)": getattr(np, name)
        for name in ("sqrt", "cbrt", "floor", "ceil", "trunc", "rint")
    },
    **{
        f"a{name}(x)": getattr(np, "arc" + name)
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    **{f"{name}(x)": getattr(special, name) for name in ("erf", "erfc", "erfinv")},
    **{
        f"{name}(x, y)": getattr(np, name) for name in ("fmod", "hypot", "fmin", "fmax", "copysign")
    },
    "pow(x, y)": lambda x, y: np.where((y == 0.5) & (x == -np.inf), np.inf, np.power(x, y)),
    "atan2(x, y)": np.arctan2,
    "x / y": np.divide,
    "rsqrt(x)": lambda x: 1 / np.sqrt(x),
    "lgamma(fabs(x))": lambda x: (
        special.gammaln(abs(x) + (abs(x) < 1)) - np.log(np.minimum(abs(x), 1))
    ),
    "tgamma(fabs(x))": lambda x: special.gamma(abs(x)),
    "logb(x)": lambda x: np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(abs(x))),
}


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_math_library_agrees_with_numpy(gpu, dtype):
    info = np.finfo(dtype)
    # CUDA's hypot may be an ulp too large, which at the largest number would overflow.
    edges = np.array(
        [0, 1, 0.5, 2, 3, 2.5, 80, 1e6, 1e22, info.max / 2, info.tiny / 8, np.inf, np.nan]
    )
    x, y = all_pairs(np.r_[edges, -edges, RANDOM.normal(size=20) * 3].astype(dtype))
    *rows, following = gpu.evaluate([*MATH, "nextafter(x, y)"], x, y)
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(following, np.nextafter(x, y))
        for row, (text, reference) in zip(rows, MATH.items(), strict=True):
            expected = reference(*[v.astype(float) for v in (x, y)[: 1 + ("y" in text)]])
            floor = 4 * info.eps if "lgamma" in text else 4 * info.smallest_subnormal
            np.testing.assert_allclose(
                row, expected.astype(dtype), 16 * info.eps, floor, err_msg=text
            )


@pytest.mark.parametrize("dtype", [name for name in C_TYPES if "int" in name])
def test_integers_agree_with_python(gpu, dtype):
    info = np.iinfo(dtype)
    samples = RANDOM.integers(info.min, info.max, 12, dtype)
    x, y = all_pairs(
        np.r_[np.array([0, 1, 7, info.min, info.max], dtype), ~np.zeros(1, dtype), samples]
    )
    word = 2**64 - 1

    def quotient(a, b):
        return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0

    cases = {
        "U(x) * U(y) - U(y)": lambda a, b: a * b - b,
        "y ? x / y : 0": quotient,
        "y ? x % y : 0": lambda a, b: a - b * quotient(a, b) if b else 0,
        "x / 7": lambda a, b: quotient(a, 7),
        "x >> (y & 7)": lambda a, b: a >> (b & 7),
        "x << (y & 7) ^ ~y": lambda a, b: a << (b & 7) ^ ~b,
        "x >> 2 & 15": lambda a, b: a >> 2 & 15,
        "x < y ? x : y": min,
        "__popcll(x) + __clzll(y)": lambda a, b: (
            (a & word).bit_count() + 64 - (b & word).bit_length()
        ),
        "__brevll(x)": lambda a, b: int(f"{a & word:064b}"[::-1], 2),
        "__umul64hi(x, y)": lambda a, b: (a & word) * (b & word) >> 64,
        "__byte_perm(x, y, 0x5140) & 0xFFFF": lambda a, b: a & 255 | (b & 255) << 8,
        "__funnelshift_l(x, y, 5)": lambda a, b: (b << 5 | (a & 0xFFFFFFFF) >> 27) & 0xFFFFFFFF,
        "carry(x, y)": lambda a, b: a + b + ((a & word) + (b & word) >> 64),
        "double(x) < double(y)": lambda a, b: float(a) < float(b),
    }
    preamble = """using U = unsigned long;
        __device__ U carry(U a, U b) {
          asm("{ .reg .u64 t; add.cc.u64 t, %0, %1; addc.u64 %0, t, 0; }" : "+l"(a) : "l"(b));
          return a;
        }"""
    rows = gpu.evaluate(list(cases), x, y, preamble=preamble)
    for row, (text, reference) in zip(rows, cases.items(), strict=True):
        expected = [reference(a, b) & word for a, b in zip(x.tolist(), y.tolist(), strict=True)]
        np.testing.assert_array_equal(row, np.array(expected, np.uint64).astype(dtype), text)


def test_conversions_round_and_saturate(gpu):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    finite = np.sort(halves[np.isfinite(halves)].astype(np.float32))
    x = np.r_[finite, (finite[1:] + finite[:-1]) / 2, 65520, 3e38, -3e38, np.inf].astype(np.float32)
    preamble = """
        #define THROUGH(type, mode) [&] { float r; asm("{ .reg .b16 h; cvt." mode "." type \\
            ".f32 h, %1; cvt.f32." type " %0, h; }" : "=f"(r) : "f"(x)); return r; }()"""
    texts = ['THROUGH("f16", "rn")', 'THROUGH("bf16", "rn")', 'THROUGH("bf16", "rz")', "int(x)"]
    texts += ["__fmul_rd(x, y)", "__fmul_ru(x, y)", "__saturatef(x)"]
    half, brain, chopped, whole, below, above, unit = gpu.evaluate(
        texts, x, np.full_like(x, 0.1), float, preamble
    )
    bits = x.view(np.uint32)
    with np.errstate(over="ignore"):
        np.testing.assert_array_equal(half, x.astype(np.float16))
    np.testing.assert_array_equal(
        brain.astype(np.float32).view(np.uint32), (bits + 0x7FFF + (bits >> 16 & 1)) >> 16 << 16
    )
    np.testing.assert_array_equal(chopped.astype(np.float32).view(np.uint32), bits >> 16 << 16)
    np.testing.assert_array_equal(whole, np.trunc(x.astype(float)).clip(-(2**31), 2**31 - 1))
    np.testing.assert_array_equal(unit, x.clip(0, 1))
    exact = x.astype(float) * float(np.float32(0.1))
    assert (below <= exact).all() and (exact <= above).all() and (below < above).any()


def test_calls_tables_and_a_struct_parameter(gpu):
    kernel = gpu.kernel("""
        struct Arguments { int* out; int values[64]; };
        struct Pair { int a; double b; };
        __constant__ int kPrimes[] = {2, 3, 5, 7};
        __device__ const char* kWords[] = {"ab", "cd"};
        __device__ __noinline__ Pair split(const int* value) { return {*value / 2, *value * 0.5}; }
        extern "C" __global__ void run(const __grid_constant__ Arguments in) {
          const int i = threadIdx.y * 8 + threadIdx.x;
          int local[8];
          for (int k = 0; k < 8; ++k) local[k] = in.values[k] * k;
          const Pair first = split(&in.values[i]), second = split(&local[i % 8]);
          in.out[i] = first.a + int(second.b * 2) + kPrimes[i % 4] + kWords[i % 2][1];
        }""")
    values, i = RANDOM.integers(0, 1000, 64, np.int32), np.arange(32)
    out = gpu.allocate(128)
    packed = c.create_string_buffer(bytes(out) + values.tobytes())
    gpu.launch(kernel, packed, block=(8, 4, 1))
    expected = (
        values[i] // 2 + values[i % 8] * (i % 8) + np.take([2, 3, 5, 7], i % 4) + 98 + i % 2 * 2
    )
    np.testing.assert_array_equal(gpu.download(out, 32, np.int32), expected)


BLOCK_SUM = """
    extern "C" __global__ void run(const float4* in, float* total) {
      extern __shared__ float partial[];
      const float4 four = in[blockIdx.x * 256 + threadIdx.x];
      float sum = four.x + four.y + four.z + four.w;
      for (int step = 16; step; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
      if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
      __syncthreads();
      if (threadIdx.x) return;
      for (int warp = 0; warp < 8; ++warp) atomicAdd(total, partial[warp]);
    }"""


@pytest.mark.parametrize("barrier", ["__syncthreads();", ""])
def test_a_reduction_is_right_only_with_its_barrier(gpu, barrier):
    x, total = np.arange(3072, dtype=np.float32), gpu.upload(np.zeros(1, np.float32))
    kernel = gpu.kernel(BLOCK_SUM.replace("__syncthreads();", barrier))
    gpu.launch(kernel, gpu.upload(x), total, grid=(3, 1, 1), block=(256, 1, 1), shared=32)
    assert (gpu.download(total, (), np.float32) == x.sum()) == bool(barrier)


def test_shuffles_votes_and_atomics(gpu):
    x, lane = RANDOM.integers(0, 100, 32, np.int32), np.arange(32)
    cases = {
        "__shfl_down_sync(~0u, x, 3)": x[np.where(lane < 29, lane + 3, lane)],
        "__shfl_up_sync(~0u, x, 2, 8)": x[np.where(lane % 8 >= 2, lane - 2, lane)],
        "__shfl_sync(~0u, x, y, 16)": x[lane // 16 * 16 + x % 16],
        "__ballot_sync(~0u, x & 1) & 0xFFFF": ((x[:16] & 1) << lane[:16]).sum(),
        "__any_sync(~0u, i == 3) + 2 * __all_sync(~0u, i == 3)": 1,
        "__syncthreads_count(x > 50)": (x > 50).sum(),
        "(atomicMax(ys, x), __syncwarp(), *(volatile T*)ys)": x.max(),
        "(atomicCAS(xs + i, x, 5), atomicExch(xs + i, 0))": 5,
    }
    for row, (text, expected) in zip(gpu.evaluate(list(cases), x, x), cases.items(), strict=True):
        np.testing.assert_array_equal(row, expected, text)


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("p[threadIdx.x + 1] = 0;", ILLEGAL_ADDRESS, "thread (31, 0, 0): 4 bytes at"),
        ("*(int4*)(p + 2) = make_int4(1, 2, 3, n);", MISALIGNED, "are misaligned"),
        ("__shared__ int s[8]; s[n] = 1; *p = s[threadIdx.x];", ILLEGAL_ADDRESS, "shared memory"),
        ("if (threadIdx.x < 5) __syncthreads(); else __syncwarp();", DEADLOCK, "deadlock"),
    ],
)
def test_a_fault_is_located_and_spoils_the_context(gpu, capfd, body, status, message):
    kernel = gpu.kernel(f'extern "C" __global__ void run(int* p, int n) {{ {body} }}')
    gpu.launch(kernel, gpu.allocate(128), c.c_int(8))
    with fails(status):
        gpu.cuCtxSynchronize()
    with fails(status):
        gpu.allocate(1)
    error = capfd.readouterr().err
    assert "run: PTX line" in error and message in error


def test_an_unknown_instruction_fails_the_load(gpu, capfd):
    with fails(INVALID_PTX):
        gpu.kernel('extern "C" __global__ void run() { asm volatile("nanosleep.u32 1;"); }')
    assert "nanosleep.u32" in capfd.readouterr().err


# The driver

STORE = 'extern "C" __global__ void run(int* p) { *p = 7; }'


@pytest.mark.parametrize(
    "shape",
    [{"grid": (0, 1, 1)}, {"grid": (1, 65536, 1)}, {"block": (64, 32, 1)}, {"shared": 49153}],
)
def test_a_launch_keeps_to_the_limits(gpu, shape):
    with fails(INVALID_VALUE):
        gpu.launch(gpu.kernel(STORE), gpu.allocate(4), **shape)


def test_devices_are_kept_apart(gpu):
    kernel, memory, event = gpu.kernel(STORE), gpu.allocate(4), gpu.create("cuEventCreate", 0)
    gpu.cuCtxSetCurrent(None)
    with fails(INVALID_CONTEXT):
        gpu.allocate(4)
    gpu.select(1)
    with fails(OUT_OF_MEMORY):
        gpu.allocate(3 << 30)
    with fails(INVALID_HANDLE):
        gpu.launch(kernel, memory)
    with fails(INVALID_HANDLE):
        gpu.cuEventRecord(event, None)
    gpu.launch(gpu.kernel(STORE), memory)
    with fails(ILLEGAL_ADDRESS):
        gpu.cuCtxSynchronize()


def test_work_runs_only_when_something_waits_for_it(gpu):
    kernel, memory = gpu.kernel(STORE), gpu.allocate(4)
    pinned, event = gpu.create("cuMemHostAlloc", Size(4), 0), gpu.create("cuEventCreate", 0)
    other = gpu.create("cuStreamCreateWithPriority", 1, 0)
    gpu.launch(kernel, memory)
    gpu.launch(kernel, pinned)
    gpu.cuEventRecord(event, None)
    assert (
        gpu.download(memory, (), np.int32, other) == c.c_int.from_address(pinned.value).value == -1
    )
    gpu.cuStreamWaitEvent(other, event, 0)
    assert (
        gpu.download(memory, (), np.int32, other) == c.c_int.from_address(pinned.value).value == 7
    )
    assert gpu.library.gpu_simulator_count(b"cuLaunchKernel") == 2


def test_a_blocking_stream_takes_turns_with_the_null_stream(gpu):
    memory = gpu.upload(np.int32(5))
    assert gpu.download(memory, (), np.int32, gpu.create("cuStreamCreateWithPriority", 0, 0)) == 5


@pytest.mark.parametrize(("visible", "outcome"), [("1", -signal.SIGSEGV), ("", NO_DEVICE)])
def test_the_host_cannot_read_a_device_or_see_a_hidden_one(library, visible, outcome):
    script = f"""if True:
        import ctypes as c, resource, sys
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        cuda, handle = c.CDLL({str(library)!r}), c.c_void_p()
        if status := cuda.cuInit(0): sys.exit(status)
        cuda.cuDevicePrimaryCtxRetain(c.byref(handle), 0), cuda.cuCtxSetCurrent(handle)
        assert cuda.cuMemAlloc_v2(c.byref(handle), c.c_size_t(4)) == 0
        c.string_at(handle, 4)"""
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": visible}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == outcome


# The libraries


def to_tf32(array):
    return ((array.view(np.uint32) + 0x1000) >> 13 << 13).view(np.float32)


def multiply(gpu, a, b, bias, compute, leading=None, shift=0, workspace_bytes=4096):
    """`a @ b + bias` for row-major batches, which cuBLASLt sees as their transposes."""
    data_type = {"float32": 0, "float64": 1, "float16": 2}[a.dtype.name]
    scale = c.c_double if data_type == 1 else c.c_float
    shape = (*a.shape[:2], b.shape[2])

    def configure(kind, handle, attribute, value):
        getattr(gpu, f"cublasLt{kind}SetAttribute")(
            handle, attribute, c.byref(value), Size(c.sizeof(value))
        )

    def layout(batch, rows, columns, leading=None):
        handle = gpu.create(
            "cublasLtMatrixLayoutCreate",
            data_type,
            Size(columns),
            Size(rows),
            Size(leading or columns),
        )
        configure("MatrixLayout", handle, 5, c.c_int(batch))
        configure("MatrixLayout", handle, 6, Size(rows * columns))
        return handle

    handle, preference = gpu.create("cublasLtCreate"), gpu.create("cublasLtMatmulPreferenceCreate")
    operation = gpu.create("cublasLtMatmulDescCreate", compute, int(data_type == 1))
    configure("MatmulDesc", operation, 3, c.c_int(1))
    configure("MatmulDesc", operation, 7, c.c_int(4))
    configure("MatmulDesc", operation, 8, gpu.upload(bias))
    configure("MatmulPreference", preference, 1, Size(1 << 20))
    b = b.transpose(0, 2, 1)
    first, second, result = layout(*b.shape, leading), layout(*a.shape), layout(*shape)
    algorithm, count = (Size * 12)(), c.c_int()
    gpu.cublasLtMatmulAlgoGetHeuristic(
        handle, operation, first, second, result, result, preference, 1, algorithm, c.byref(count)
    )
    out = Pointer(gpu.allocate(4096).value + shift)
    factors = c.byref(scale(1)), gpu.upload(b), first, gpu.upload(a), second, c.byref(scale(0))
    workspace = gpu.allocate(4096), Size(workspace_bytes)
    gpu.cublasLtMatmul(
        handle, operation, *factors, out, result, out, result, algorithm, *workspace, None
    )
    return gpu.download(out, shape, a.dtype)


COMPUTE_32F, COMPUTE_64F, COMPUTE_TF32 = 68, 70, 77


def operands(dtype, *shapes):
    return [RANDOM.normal(size=shape).astype(dtype) for shape in shapes]


@pytest.mark.parametrize(
    ("dtype", "compute"),
    [
        ("float16", COMPUTE_32F),
        ("float32", COMPUTE_32F),
        ("float32", COMPUTE_TF32),
        ("float64", COMPUTE_64F),
    ],
)
def test_a_batched_product_with_a_bias(gpu, dtype, compute):
    a, b, bias = operands(dtype, (2, 3, 4), (2, 4, 5), 5)
    left, right = (to_tf32(v) if compute == COMPUTE_TF32 else v for v in (a, b))
    eps = np.finfo(dtype).eps
    np.testing.assert_allclose(
        multiply(gpu, a, b, bias, compute), left.astype(float) @ right + bias, eps, 8 * eps
    )


@pytest.mark.parametrize(
    ("mistake", "status"),
    [
        ({"leading": 3}, 7),
        ({"workspace_bytes": 16}, 7),
        ({"shift": 4}, 15),
        ({"compute": COMPUTE_64F}, 15),
    ],
)
def test_cublas_refuses_mistakes(gpu, mistake, status):
    with fails(status):
        multiply(
            gpu, *operands("float32", (2, 3, 4), (2, 4, 5), 5), **{"compute": COMPUTE_32F} | mistake
        )


def convolve(gpu, name, x, w, y, channels_last=False, math=3):
    """A pass of a convolution in two groups, with padding 1, stride 2 and dilation 2."""
    rank = x.ndim
    order = [0, *range(2, rank), 1] if channels_last else list(range(rank))

    def ints(values):
        return (c.c_int * len(values))(*values)

    def describe(array):
        stored = np.ascontiguousarray(array.transpose(order))
        if array is w:
            handle = gpu.create("cudnnCreateFilterDescriptor")
            gpu.cudnnSetFilterNdDescriptor(handle, 0, int(channels_last), rank, ints(w.shape))
        else:
            handle = gpu.create("cudnnCreateTensorDescriptor")
            strides = np.take(stored.strides, np.argsort(order)) // 4
            gpu.cudnnSetTensorNdDescriptor(handle, 0, rank, ints(array.shape), ints(strides))
        return handle, gpu.upload(stored)

    handle, settings = gpu.create("cudnnCreate"), gpu.create("cudnnCreateConvolutionDescriptor")
    gpu.cudnnSetConvolutionNdDescriptor(
        settings, rank - 2, ints([1] * 3), ints([2] * 3), ints([2] * 3), 1, 0
    )
    gpu.cudnnSetConvolutionGroupCount(settings, 2)
    gpu.cudnnSetConvolutionMathType(settings, math)
    arrays = {"Forward": (x, w, y), "BackwardData": (w, y, x), "BackwardFilter": (x, y, w)}[name]
    a, b, out = map(describe, arrays)
    best, count, size = (c.c_int * 12)(), c.c_int(), Size()
    problem = handle, a[0], b[0], settings, out[0]
    getattr(gpu, f"cudnnGetConvolution{name}Algorithm_v7")(*problem, 1, c.byref(count), best)
    getattr(gpu, f"cudnnGetConvolution{name}WorkspaceSize")(*problem, best[0], c.byref(size))
    one, zero, workspace = (
        c.byref(c.c_float(1)),
        c.byref(c.c_float(0)),
        gpu.allocate(size.value + 1),
    )
    getattr(gpu, f"cudnnConvolution{name}")(
        handle, one, *a, *b, settings, best[0], workspace, size, zero, *out
    )
    return gpu.download(out[1], np.take(arrays[2].shape, order), np.float32).transpose(
        np.argsort(order)
    )


def correlate(x, w):
    axes = x.ndim - 2
    padded = np.pad(x.astype(float), [(0, 0)] * 2 + [(1, 1)] * axes)
    reach = [2 * size - 1 for size in w.shape[2:]]
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, range(2, x.ndim))
    windows = windows[(..., *[np.s_[::2]] * 2 * axes)]
    summed = [1, *range(x.ndim, windows.ndim)], range(1, w.ndim)
    groups = zip(np.split(windows, 2, 1), np.split(w, 2), strict=True)
    return np.moveaxis(np.concatenate([np.tensordot(*pair, summed) for pair in groups], -1), -1, 1)


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("axes", [2, 3])
def test_the_passes_of_a_convolution(gpu, axes, channels_last):
    x, w = operands("float32", (2, 4, 7, 6, 5)[: 2 + axes], (6, 2, 3, 2, 2)[: 2 + axes])
    expected = correlate(x, w)
    (dy,) = operands("float32", expected.shape)
    np.testing.assert_allclose(convolve(gpu, "Forward", x, w, dy, channels_last), expected, 1e-6)
    rounded = convolve(gpu, "Forward", x, w, dy, channels_last, math=0)
    np.testing.assert_allclose(rounded, correlate(to_tf32(x), to_tf32(w)), 1e-6)
    # Each backward pass is the adjoint of the forward one.
    for name, operand in (("BackwardData", x), ("BackwardFilter", w)):
        gradient = convolve(gpu, name, x, w, dy, channels_last)
        assert np.vdot(gradient, operand.astype(float)) == pytest.approx(
            np.vdot(dy, expected), abs=1e-4
        )


def test_cudnn_refuses_an_output_of_the_wrong_size(gpu):
    with fails(2000):
        convolve(gpu, "Forward", *operands("float32", (1, 2, 5, 5), (2, 1, 2, 2), (1, 2, 3, 4)))


def test_both_libraries_can_be_told_to_offer_nothing(gpu, monkeypatch):
    monkeypatch.setenv("GPU_SIMULATOR_REFUSE", "1")
    with fails(3000):
        convolve(gpu, "Forward", *operands("float32", (1, 2, 5, 5), (2, 1, 2, 2), (1, 2, 3, 3)))
    with fails(15):
        multiply(gpu, *operands("float32", (2, 3, 4), (2, 4, 5), 5), COMPUTE_32F)
