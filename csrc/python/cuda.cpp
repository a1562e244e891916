#include "backend/cuda/compiler.h"
#include "backend/cuda/cufft.h"
#include "backend/cuda/transfer.h"
#include "ops/copy.h"
#include "python/bindings.h"

namespace pd::python {
namespace {

using cuda::Stream;

int version_of(const std::string& library) {
  if (library == "driver") return cuda::driver_version();
  if (library == "nvrtc") return cuda::nvrtc_version();
  PD_CHECK(library == "dnn", "there is no library called '", library, "'.");
  return cuda::dnn_version();
}

void bind_devices(py::module_& m) {
  using Path = const std::string&;
  m.def(
      "cuda_configure",
      [](const py::bytes& driver, const py::bytes& nvrtc, const py::bytes& blas,
         const py::bytes& dnn, const py::bytes& solver, const py::bytes& fourier,
         const py::bytes& cache, Path arch) {
        cuda::installation = {driver, nvrtc, blas, dnn, solver, fourier, cache, arch};
      },
      "driver"_a, "nvrtc"_a, "blas"_a, "dnn"_a, "solver"_a, "fourier"_a, "cache"_a, "arch"_a);
  m.def(
      "cuda_set_options",
      [](bool matmul_tf32, bool conv_tf32, bool conv_search, bool conv_deterministic,
         bool log_host) {
        cuda::options.matmul_tf32 = matmul_tf32;
        cuda::options.conv_tf32 = conv_tf32;
        cuda::options.conv_search = conv_search;
        cuda::options.conv_deterministic = conv_deterministic;
        cuda::options.log_host = log_host;
      },
      "matmul_tf32"_a, "conv_tf32"_a, "conv_search"_a, "conv_deterministic"_a, "log_host"_a);
  m.def("cuda_version", version_of, "library"_a);
  m.def("cuda_device_count", cuda::gpu_count);
  m.def(
      "cuda_properties",
      [](Device device) {
        const cuda::Gpu gpu = cuda::inspect(device);
        return std::tuple(gpu.name, gpu.major, gpu.minor, gpu.memory, gpu.multiprocessors);
      },
      "device"_a);
  m.def("cuda_synchronize", cuda::synchronize, "device"_a);
}

void bind_streams(py::module_& m) {
  py::class_<cuda::Event> event(m, "CudaEvent", "A point in the work of a GPU's stream.");
  py::class_<Stream>(m, "CudaStream", "A queue of work on a GPU.")
      .def(py::init(&Stream::make), "device"_a, "is_urgent"_a)
      .def_property_readonly("device", [](const Stream& stream) { return stream.device; })
      .def_property_readonly(
          "handle", [](const Stream& stream) { return reinterpret_cast<uintptr_t>(stream.handle); })
      .def("query", &Stream::query)
      .def("synchronize", &Stream::synchronize)
      .def("wait", py::overload_cast<const cuda::Event&>(&Stream::wait, py::const_), "event"_a);
  event.def(py::init<bool, bool>(), "timing"_a, "blocking"_a)
      .def("record", &cuda::Event::record, "stream"_a)
      .def("query", &cuda::Event::query)
      .def("synchronize", &cuda::Event::synchronize)
      .def("elapsed", &cuda::Event::milliseconds_until, "end"_a);
  m.def("cuda_current_stream", &Stream::current, "device"_a);
  m.def("cuda_set_stream", [](const Stream& stream) { stream.make_current(); }, "stream"_a);
}

void bind_memory(py::module_& m) {
  m.def(
      "cuda_memory_info",
      [](Device device) {
        cuda::activate(device);
        std::pair<size_t, size_t> bytes;
        cuda::driver().cuMemGetInfo_v2(&bytes.first, &bytes.second);
        return bytes;
      },
      "device"_a);
  m.def("cuda_reset_peaks", cuda::reset_peaks, "device"_a, "allocated"_a, "reserved"_a);
  m.def(
      "cuda_pin",
      [](const Tensor& x) {
        Tensor pinned = cuda::empty_pinned(x.shape(), x.dtype());
        set_value(pinned, x);
        return pinned;
      },
      "x"_a);
  m.def("cuda_is_pinned", cuda::is_pinned, "x"_a);
  m.def("cuda_upload", cuda::upload_pinned, "x"_a, "device"_a);
  m.def(
      "cuda_address", [](const Tensor& x) { return reinterpret_cast<uintptr_t>(cuda::address(x)); },
      "x"_a);
}

}  // namespace

PD_BINDINGS(m) {
  bind_devices(m);
  bind_streams(m);
  bind_memory(m);
  m.def(
      "cuda_fft",
      [](const Tensor& x, int64_t length, DType dtype, bool is_inverse, double scale) {
        const Tensor result = cuda::transform_by_cufft(x, length, dtype, is_inverse, scale);
        return result ? std::optional(result) : std::nullopt;
      },
      "x"_a, "length"_a, "dtype"_a, "is_inverse"_a, "scale"_a);
  m.def("cuda_host_kernels", cuda::host_kernel_counts);
  m.def(
      "cuda_loaded_kernels",
      [](Device device) {
        std::vector<std::pair<std::string, std::string>> names;
        for (const auto& [header, function] : cuda::loaded_kernels(device))
          names.emplace_back(header, function);
        return names;
      },
      "device"_a);
  m.def(
      "cuda_compile",
      [](const std::string& header, const std::string& function, const std::string& arch) {
        return py::bytes(cuda::compile({header, function}, arch));
      },
      "header"_a, "function"_a, "arch"_a);
}

}  // namespace pd::python
