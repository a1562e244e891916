#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pd {

// Meta tensors have a shape and a dtype but no elements: operators on them only infer.
enum class DeviceType : uint8_t { CPU, CUDA, Meta };
inline constexpr int kDeviceTypeCount = 3;

struct Device {
  DeviceType type = DeviceType::CPU;
  uint8_t index = 0;

  bool is_cpu() const { return type == DeviceType::CPU; }
  bool is_gpu() const { return type == DeviceType::CUDA; }
  bool is_meta() const { return type == DeviceType::Meta; }
  friend bool operator==(Device, Device) = default;
};

// "cpu", "meta", "gpu" or "gpu:N".
Device parse_device(std::string_view name);
std::string describe(Device device);

}  // namespace pd
