#include "backend/cuda/context.h"

#include <pthread.h>

#include <mutex>

#include "core/error.h"

namespace pd::cuda {
namespace {

bool has_forked = false;

struct OpenedGpu {
  std::mutex mutex;
  std::atomic<const Gpu*> gpu = nullptr;
};

int driver_number(Device device) {
  PD_CHECK(device.is_gpu(), "expected a GPU, but got ", device, ".");
  PD_CHECK(device.index < gpu_count(), "there is no device ", device, "; the number of GPUs is ",
           gpu_count(), ".");
  int number;
  driver().cuDeviceGet(&number, device.index);
  return number;
}

}  // namespace

bool is_forked() { return has_forked; }

int gpu_count() {
  PD_CHECK_AS(PreconditionNotMet, !has_forked,
              "a forked process cannot use the GPU once its parent has; start it with 'spawn'.");
  static const int count = [] {
    driver().cuInit(0);
    pthread_atfork(nullptr, nullptr, [] { has_forked = true; });
    int found;
    driver().cuDeviceGetCount(&found);
    return std::min(found, kMaxGpus);
  }();
  return count;
}

Gpu inspect(Device device) {
  const int number = driver_number(device);
  char name[256];
  driver().cuDeviceGetName(name, sizeof name, number);
  Gpu gpu{.name = name};
  driver().cuDeviceGetAttribute(&gpu.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, number);
  driver().cuDeviceGetAttribute(&gpu.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, number);
  driver().cuDeviceGetAttribute(&gpu.multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
                                number);
  driver().cuDeviceTotalMem_v2(&gpu.memory, number);
  return gpu;
}

const Gpu& activate(Device device) {
  if (!device.is_gpu() || device.index >= gpu_count()) driver_number(device);
  OpenedGpu& opened = for_gpu<OpenedGpu>(device);
  if (!opened.gpu) {
    const std::lock_guard lock(opened.mutex);
    if (!opened.gpu) {
      Gpu gpu = inspect(device);
      driver().cuDevicePrimaryCtxRetain(&gpu.context, driver_number(device));
      opened.gpu = new Gpu(std::move(gpu));
    }
  }
  // Every time, since another library may have switched it.
  const Gpu& gpu = *opened.gpu;
  driver().cuCtxSetCurrent(gpu.context);
  return gpu;
}

}  // namespace pd::cuda
