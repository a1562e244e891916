#include "core/device.h"

#include <charconv>

#include "core/error.h"

namespace pd {

Device parse_device(std::string_view name) {
  if (name == "cpu") return {};
  if (name == "meta") return {DeviceType::Meta};
  Device gpu{DeviceType::CUDA};
  if (name == "gpu") return gpu;
  if (name.starts_with("gpu:")) {
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + 4, end, gpu.index);
    if (parsed.ec == std::errc() && parsed.ptr == end) return gpu;
  }
  PD_FAIL(InvalidArgument, "the device must be 'cpu', 'gpu' or 'gpu:N', but is '", name, "'.");
}

std::string describe(Device device) {
  if (device.is_gpu()) return "gpu:" + std::to_string(device.index);
  return device.is_cpu() ? "cpu" : "meta";
}

}  // namespace pd
