// Bad values that only a kernel can see. It notes the first one and carries on safely, so the
// context stays usable; the error is raised when the host next waits for the device.
#pragma once

#include <functional>

#include "backend/cuda/device/common.h"
#include "core/device.h"

namespace pd::cuda {

// Raises the error for a value, which is given both ways.
using Refusal = std::function<void(int64_t integer, double real)>;

// For the arguments of the next launch.
FaultSite watch(Device device, Refusal refuse);
void raise_fault(Device device);

}  // namespace pd::cuda
