// The driver API.
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <map>

#include "api.h"
#include "kernel.h"
#include "memory.h"
#include "stream.h"

namespace sim {
namespace {

using Clock = std::chrono::steady_clock;
constexpr int kInstalledDevices = 2;

struct Event {
  Context* context;
  bool timed;
  Milestone recorded;
  std::shared_ptr<Clock::time_point> time;
};

// The objects behind one kind of handle.
template <class Handle, class Object>
class Handles {
 public:
  Handle add(Object object) {
    const auto handle = reinterpret_cast<Handle>(++issued_);
    objects_.emplace(handle, std::move(object));
    return handle;
  }
  Object& operator[](Handle handle) {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), CUDA_ERROR_INVALID_HANDLE, "the handle is not a live one");
    return found->second;
  }
  void erase(Handle handle) { objects_.erase(handle); }

 private:
  uintptr_t issued_ = 0;
  std::map<Handle, Object> objects_;
};

template <class Object>
struct InContext {
  Context* context;
  Object object;
};

pid_t initialised_by = 0;
uint64_t capacity = 0;
auto& contexts = *new std::deque<Context>;
auto& events = *new Handles<CUevent, Event>;
auto& modules = *new Handles<CUmodule, InContext<std::vector<Kernel>>>;
auto& functions = *new Handles<CUfunction, InContext<const Kernel*>>;
thread_local Context* current = nullptr;

template <class Body>
CUresult initialised(const char* function, Body body) {
  return api(function, CUDA_ERROR_UNKNOWN, [&] {
    // As with the real driver, a forked child cannot use what its parent has initialised.
    require(initialised_by == getpid(), CUDA_ERROR_NOT_INITIALIZED);
    body();
  });
}

template <class Body>
CUresult in_context(const char* function, Body body) {
  return initialised(function, [&] { body(current_context()); });
}

void require_value(bool condition, const char* reason) {
  require(condition, CUDA_ERROR_INVALID_VALUE, reason);
}

template <class T>
T& out(T* pointer) {
  require_value(pointer, "the pointer for the result is null");
  return *pointer;
}

// The list ends at its first entry that names no device.
int visible_devices() {
  const char* list = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!list) return kInstalledDevices;
  int count = 0;
  for (char* end;; list = end + 1) {
    const long index = std::strtol(list, &end, 10);
    if (end == list || index < 0 || index >= kInstalledDevices) return count;
    if (++count == kInstalledDevices || *end != ',') return count;
  }
}

Context& context_of(CUdevice device) {
  require(device >= 0 && device < std::ssize(contexts), CUDA_ERROR_INVALID_DEVICE);
  return contexts[device];
}

Context& context_of(CUcontext handle) {
  for (Context& context : contexts) {
    if (&context == reinterpret_cast<Context*>(handle) && context.retained) return context;
  }
  throw Error<CUresult>{CUDA_ERROR_INVALID_CONTEXT, "the handle is not a retained context"};
}

// For the calls that accept a stream of any context.
Stream& any_stream(CUstream handle) {
  for (Context& context : contexts) {
    for (const auto& stream : context.streams) {
      if (stream.get() == reinterpret_cast<Stream*>(handle)) return context.stream(handle);
    }
  }
  return current_context().stream(handle);
}

int attribute_value(CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return 9;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return 0;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return 4;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return kWarpSize;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return kMostThreads;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return 2 * kMostThreads;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      return kMostSharedBytes;
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING:
    case CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY:
      return 1;
    default:
      throw Error<CUresult>{CUDA_ERROR_INVALID_VALUE, "this attribute is not simulated"};
  }
}

struct ErrorText {
  CUresult error;
  const char* name;
  const char* meaning;
};

#define SIM_ERROR(error, meaning) {error, #error, meaning}
constexpr ErrorText kErrorTexts[] = {
    SIM_ERROR(CUDA_SUCCESS, "no error"),
    SIM_ERROR(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    SIM_ERROR(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    SIM_ERROR(CUDA_ERROR_NOT_INITIALIZED, "the driver is not initialised"),
    SIM_ERROR(CUDA_ERROR_NO_DEVICE, "no device is visible"),
    SIM_ERROR(CUDA_ERROR_INVALID_DEVICE, "no device has this number"),
    SIM_ERROR(CUDA_ERROR_INVALID_CONTEXT, "invalid context"),
    SIM_ERROR(CUDA_ERROR_INVALID_PTX, "the PTX does not compile"),
    SIM_ERROR(CUDA_ERROR_INVALID_HANDLE, "invalid handle"),
    SIM_ERROR(CUDA_ERROR_NOT_FOUND, "no symbol has this name"),
    SIM_ERROR(CUDA_ERROR_NOT_READY, "the work has not finished"),
    SIM_ERROR(CUDA_ERROR_ILLEGAL_ADDRESS, "illegal memory access"),
    SIM_ERROR(CUDA_ERROR_LAUNCH_TIMEOUT, "a kernel did not finish"),
    SIM_ERROR(CUDA_ERROR_ASSERT, "an assertion failed on the device"),
    SIM_ERROR(CUDA_ERROR_ILLEGAL_INSTRUCTION, "illegal instruction"),
    SIM_ERROR(CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned address"),
    SIM_ERROR(CUDA_ERROR_LAUNCH_FAILED, "a kernel failed"),
    SIM_ERROR(CUDA_ERROR_UNKNOWN, "unknown error"),
};
#undef SIM_ERROR

CUresult describe(const char* function, CUresult error, const char* ErrorText::* field,
                  const char** text) {
  return api(function, CUDA_ERROR_UNKNOWN, [&] {
    out(text) = nullptr;
    for (const ErrorText& entry : kErrorTexts) {
      if (entry.error == error) *text = entry.*field;
    }
    require(*text != nullptr, CUDA_ERROR_INVALID_VALUE);
  });
}

// Waits for all work first, so the tasks in the queues may hold plain pointers.
void free_memory(uint64_t address, bool on_host) {
  if (!address) return;
  const Allocation* allocation = find_allocation(address);
  require_value(
      allocation && allocation->address == address && (allocation->device == kHost) == on_host,
      "the address does not start an allocation of this kind");
  for (Context& context : contexts) context.drain();
  current_context();
  release(*allocation);
}

std::byte* device_bytes(CUdeviceptr address, size_t size) {
  const Allocation* allocation = find_allocation(address);
  require_value(allocation && allocation->holds(address, size),
                "the device range does not lie within one allocation");
  return allocation->at(address);
}

bool is_pinned(const void* pointer, size_t size) {
  require_value(pointer, "the host pointer is null");
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const Allocation* allocation = find_allocation(address);
  require_value(!allocation || (allocation->device == kHost && allocation->holds(address, size)),
                "the host range is device memory, or passes the end of its pinned allocation");
  return allocation;
}

void enqueue_copy(Stream& stream, void* to, const void* from, size_t size) {
  stream.enqueue("copy", [=] { std::memcpy(to, from, size); });
}

void copy_on_device(Stream& stream, CUdeviceptr to, CUdeviceptr from, size_t size) {
  if (size == 0) return;
  require_value(to == from || to + size <= from || from + size <= to, "the ranges overlap");
  std::byte* target = device_bytes(to, size);
  if (to != from) enqueue_copy(stream, target, device_bytes(from, size), size);
}

void finish(const Event& event) {
  event.recorded.reach();
  event.context->check();
}

}  // namespace

Context& current_context() {
  require(current != nullptr, CUDA_ERROR_INVALID_CONTEXT, "this thread has no current context");
  current->check();
  return *current;
}

}  // namespace sim

using namespace sim;

CUresult cuInit(unsigned flags) {
  return api(__func__, CUDA_ERROR_UNKNOWN, [&] {
    require_value(flags == 0, "the flags must be 0");
    if (initialised_by) return require(initialised_by == getpid(), CUDA_ERROR_NOT_INITIALIZED);
    const int count = visible_devices();
    require(count > 0, CUDA_ERROR_NO_DEVICE);
    for (int device = 0; device < count; ++device) {
      Context& context = contexts.emplace_back();
      context.device = device;
      context.streams.push_back(std::make_shared<Stream>(context, true));
    }
    const char* bytes = std::getenv("GPU_SIMULATOR_MEMORY");
    capacity = bytes ? std::strtoull(bytes, nullptr, 10) : uint64_t{2} << 30;
    initialised_by = getpid();
  });
}

CUresult cuDriverGetVersion(int* version) {
  return api(__func__, CUDA_ERROR_UNKNOWN, [&] { out(version) = 13000; });
}

CUresult cuGetErrorName(CUresult error, const char** text) {
  return describe(__func__, error, &ErrorText::name, text);
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  return describe(__func__, error, &ErrorText::meaning, text);
}

CUresult cuDeviceGetCount(int* count) {
  return initialised(__func__, [&] { out(count) = contexts.size(); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return initialised(__func__, [&] { out(device) = context_of(ordinal).device; });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return initialised(__func__, [&] {
    context_of(device);
    require_value(length > 0, "the buffer is empty");
    std::snprintf(&out(name), length, "Simulated GPU");
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return initialised(__func__, [&] {
    context_of(device);
    out(value) = attribute_value(attribute);
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return initialised(__func__, [&] {
    context_of(device);
    out(bytes) = capacity;
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return initialised(__func__, [&] {
    Context& context = context_of(device);
    out(handle) = reinterpret_cast<CUcontext>(&context);
    context.retained = true;
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return initialised(__func__, [&] { current = handle ? &context_of(handle) : nullptr; });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return initialised(__func__, [&] { out(handle) = reinterpret_cast<CUcontext>(current); });
}

CUresult cuCtxSynchronize() {
  return in_context(__func__, [&](Context& context) {
    context.drain();
    context.check();
  });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return in_context(__func__, [&](Context& context) {
    out(free) = capacity - std::min(capacity, allocated_bytes(context.device));
    out(total) = capacity;
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return in_context(__func__, [&](Context& context) {
    require_value(address && size > 0, "the size is 0, or the pointer null");
    require(size <= capacity && allocated_bytes(context.device) <= capacity - size,
            CUDA_ERROR_OUT_OF_MEMORY);
    *address = allocate(context.device, size).address;
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return in_context(__func__, [&](Context&) { free_memory(address, false); });
}

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  return in_context(__func__, [&](Context&) {
    require_value(pointer && flags < 8, "unknown flags, or a null pointer");
    *pointer = size ? allocate(kHost, size).bytes : nullptr;
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return in_context(__func__,
                    [&](Context&) { free_memory(reinterpret_cast<uint64_t>(pointer), true); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream handle) {
  return in_context(__func__, [&](Context& context) {
    Stream& stream = context.stream(handle);
    if (size == 0) return;
    std::byte* target = device_bytes(to, size);
    if (is_pinned(from, size)) return enqueue_copy(stream, target, from, size);
    stream.enqueue("copy", [target, staged = std::string(static_cast<const char*>(from), size)] {
      std::memcpy(target, staged.data(), staged.size());
    });
  });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream handle) {
  return in_context(__func__, [&](Context& context) {
    Stream& stream = context.stream(handle);
    if (size == 0) return;
    const bool pinned = is_pinned(to, size);
    enqueue_copy(stream, to, device_bytes(from, size), size);
    if (!pinned) stream.synchronize();
  });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream handle) {
  return in_context(
      __func__, [&](Context& context) { copy_on_device(context.stream(handle), to, from, size); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t size, CUstream handle) {
  return in_context(__func__, [&](Context&) {
    const auto owns = [](CUcontext context, CUdeviceptr address) {
      const Allocation* allocation = find_allocation(address);
      return allocation && allocation->device == context_of(context).device;
    };
    require_value(size == 0 || (owns(to_context, to) && owns(from_context, from)),
                  "an address does not belong to the context given with it");
    copy_on_device(any_stream(handle), to, from, size);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream handle) {
  return in_context(__func__, [&](Context& context) {
    Stream& stream = context.stream(handle);
    if (size == 0) return;
    device_bytes(to, size);
    stream.enqueue("cuMemsetD8Async", [=, device = context.device] {
      std::memset(resolve(device, to, size), value, size);
    });
  });
}

// A priority is a hint, and the driver clamps it.
CUresult cuStreamCreateWithPriority(CUstream* handle, unsigned flags, int /*priority*/) {
  return in_context(__func__, [&](Context& context) {
    require_value(handle && flags <= CU_STREAM_NON_BLOCKING, "unknown flags, or a null pointer");
    context.streams.push_back(std::make_shared<Stream>(context, flags == CU_STREAM_DEFAULT));
    *handle = reinterpret_cast<CUstream>(context.streams.back().get());
  });
}

CUresult cuStreamDestroy(CUstream handle) {
  return initialised(__func__, [&] {
    require(handle && handle != CU_STREAM_LEGACY, CUDA_ERROR_INVALID_HANDLE,
            "the NULL stream cannot be destroyed");
    any_stream(handle).destroyed = true;
  });
}

CUresult cuStreamQuery(CUstream handle) {
  return initialised(__func__, [&] { any_stream(handle).synchronize(); });
}

CUresult cuStreamSynchronize(CUstream handle) {
  return initialised(__func__, [&] { any_stream(handle).synchronize(); });
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  return initialised(__func__, [&] {
    require_value(flags == 0, "the flags must be 0 outside a capture");
    Stream& stream = any_stream(handle);
    stream.context.check();
    stream.enqueue("wait", nullptr, {events[event].recorded});
  });
}

CUresult cuEventCreate(CUevent* handle, unsigned flags) {
  return in_context(__func__, [&](Context& context) {
    require_value(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING),
                  "these flags are not simulated");
    out(handle) = events.add({&context, !(flags & CU_EVENT_DISABLE_TIMING), {}, {}});
  });
}

CUresult cuEventDestroy(CUevent handle) {
  return initialised(__func__, [&] {
    events[handle].context->check();
    events.erase(handle);
  });
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle) {
  return initialised(__func__, [&] {
    Event& event = events[handle];
    Stream& stream = any_stream(stream_handle);
    require(event.context == &stream.context, CUDA_ERROR_INVALID_HANDLE,
            "the event and the stream belong to different contexts");
    stream.context.check();
    event.time = std::make_shared<Clock::time_point>();
    stream.enqueue("record", [time = event.time] { *time = Clock::now(); });
    event.recorded = stream.end();
  });
}

CUresult cuEventQuery(CUevent handle) {
  return initialised(__func__, [&] { finish(events[handle]); });
}

CUresult cuEventSynchronize(CUevent handle) {
  return initialised(__func__, [&] { finish(events[handle]); });
}

CUresult cuEventElapsedTime_v2(float* milliseconds, CUevent first, CUevent last) {
  return initialised(__func__, [&] {
    const Event &start = events[first], &end = events[last];
    require(start.timed && end.timed && start.time && end.time && start.context == end.context,
            CUDA_ERROR_INVALID_HANDLE, "both events must be timed, recorded and of one context");
    start.context->check();
    require(*start.time != Clock::time_point{} && *end.time != Clock::time_point{},
            CUDA_ERROR_NOT_READY);
    out(milliseconds) = std::chrono::duration<float, std::milli>(*end.time - *start.time).count();
  });
}

#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent first, CUevent last) {
  return cuEventElapsedTime_v2(milliseconds, first, last);
}

CUresult cuModuleLoadData(CUmodule* handle, const void* image) {
  return in_context(__func__, [&](Context& context) {
    require_value(image, "the image is null");
    out(handle) =
        modules.add({&context, load_ptx(static_cast<const char*>(image), context.device)});
  });
}

CUresult cuModuleGetFunction(CUfunction* handle, CUmodule module, const char* name) {
  return in_context(__func__, [&](Context&) {
    require_value(name, "the name is null");
    const auto& [context, kernels] = modules[module];
    for (const Kernel& kernel : kernels) {
      if (kernel.name != name) continue;
      out(handle) = functions.add({context, &kernel});
      return;
    }
    throw Error<CUresult>{CUDA_ERROR_NOT_FOUND, std::string("no kernel is called ") + name};
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream handle, void** arguments, void** extra) {
  return in_context(__func__, [&](Context& context) {
    const auto [owner, kernel] = functions[function];
    require(owner == &context, CUDA_ERROR_INVALID_HANDLE, "the kernel is of another context");
    require_value(!extra && (arguments || kernel->parameters.empty()),
                  "the arguments must come as kernelParams");
    Launch launch{kernel,
                  context.device,
                  {grid_x, grid_y, grid_z},
                  {block_x, block_y, block_z},
                  shared_bytes,
                  std::vector<std::byte>(kernel->parameter_bytes)};
    validate(launch);
    for (const auto [offset, size] : kernel->parameters) {
      std::memcpy(&launch.arguments[offset], *arguments++, size);
    }
    context.stream(handle).enqueue(kernel->name.c_str(),
                                   [launch = std::move(launch)] { execute(launch); });
  });
}
