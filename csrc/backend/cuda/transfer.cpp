#include "backend/cuda/transfer.h"

#include <cstdio>
#include <deque>

#include "backend/cuda/map.h"
#include "ops/join.h"
#include "ops/kernels.h"

namespace pd::cuda {
namespace {

// Whether the elements fill a stretch of memory, in whichever order of the axes.
bool is_block(const Tensor& x) {
  return x.alias(permuted(x.geometry(), axes_by_stride(x))).is_contiguous();
}

// A block with the shape of `x`, and with its order too if that is one.
Tensor block_like(const Tensor& x, Device device) {
  const Tensor made = Tensor::empty(x.shape(), x.dtype(), device);
  return is_block(x) ? made.alias({x.shape(), x.strides()}) : made;
}

bool have_same_bytes(const Tensor& a, const Tensor& b) {
  bool agree = a.dtype() == b.dtype() && a.shape() == b.shape();
  for (int axis = 0; agree && axis < a.ndim(); ++axis) {
    agree = a.size(axis) == 1 || a.stride(axis) == b.stride(axis);
  }
  return agree && is_block(a);
}

void copy_locally(const Tensor& source, const Tensor& result) {
  result.device().is_cpu() ? kernels::copy(source, result) : copy_within(source, result);
}

// By value, since other threads run while this one waits.
void move_bytes(const Tensor from, const Tensor to) {
  const int64_t bytes = from.numel() * size_of(from.dtype());
  if (from.device().is_cpu()) {
    const Stream stream = Stream::current(to.device());
    driver().cuMemcpyHtoDAsync_v2(address(to), from.bytes(), bytes, stream.handle);
    // The driver has taken its copy of ordinary memory by now, but not of memory that is pinned.
    if (from.storage()->is_borrowed()) stream.synchronize();
  } else if (to.device().is_cpu()) {
    const Stream stream = Stream::current(from.device());
    {
      const detail::Unlocked unlocked;
      driver().cuMemcpyDtoHAsync_v2(to.bytes(), address(from), bytes, stream.handle);
    }
    stream.synchronize();
  } else {
    const Stream sender = Stream::current(from.device()), receiver = Stream::current(to.device());
    const Handle source = activate(from.device()).context, target = activate(to.device()).context;
    receiver.wait(sender);
    driver().cuMemcpyPeerAsync(address(to), target, address(from), source, bytes, receiver.handle);
    sender.wait(receiver);
  }
}

void copy(const Tensor& source, const Tensor& result) {
  if (result.numel() == 0) return;
  const bool is_number = source.device().is_cpu() && source.numel() == 1;
  if (is_number || source.device() == result.device()) return copy_within(source, result);
  Tensor from = source.alias(), to = result.alias();
  if (!is_block(from)) {
    from = block_like(source, source.device());
    copy_locally(source, from);
  }
  if (have_same_bytes(from, to)) return move_bytes(from, to);
  const Tensor arrived = block_like(from, to.device());
  move_bytes(from, arrived);
  copy_locally(arrived, to);
}

constexpr auto concat = copy_in_turn;

PD_PROVIDE(CUDA, copy);
PD_PROVIDE(CUDA, concat);

struct HostKernels {
  std::mutex mutex;
  std::map<std::string, int64_t> counts;
};

HostKernels& host_kernels = *new HostKernels;

struct PendingUploads {
  std::mutex mutex;
  std::deque<std::pair<Event, std::shared_ptr<Storage>>> sources;
};

}  // namespace

Tensor upload(std::span<const std::byte> bytes, Device device) {
  Tensor result = scratch(bytes.size(), device);
  if (bytes.empty()) return result;
  driver().cuMemcpyHtoDAsync_v2(address(result), bytes.data(), bytes.size(),
                                Stream::current(device).handle);
  return result;
}

Tensor upload_pinned(const Tensor& x, Device device) {
  const Stream stream = Stream::current(device);
  Tensor result = block_like(x, device);
  if (!is_pinned(x) || !is_block(x) || x.numel() == 0) {
    kernels::copy(x, result);
    return result;
  }
  driver().cuMemcpyHtoDAsync_v2(address(result), x.bytes(), result.storage()->bytes(),
                                stream.handle);
  result.storage()->note_write();
  Event done;
  done.record(stream);
  auto& [mutex, sources] = for_gpu<PendingUploads>(device);
  const std::lock_guard lock(mutex);
  sources.emplace_back(done, x.storage());
  while (!sources.empty() && sources.front().first.query()) sources.pop_front();
  return result;
}

void note_host_kernel(const char* name) {
  const std::lock_guard lock(host_kernels.mutex);
  ++host_kernels.counts[name];
  if (!options.log_host) return;
  std::fprintf(stderr, "paddle: %s%sthe kernel %s runs on the host.\n",
               current_call ? current_call : "", current_call ? ": " : "", name);
}

std::map<std::string, int64_t> host_kernel_counts() {
  const std::lock_guard lock(host_kernels.mutex);
  return host_kernels.counts;
}

}  // namespace pd::cuda

namespace pd::gpu {

void run_on_copies(Launch& launch, bool has_gpu_kernel) {
  Device device;
  launch.for_each_tensor([&](Tensor& x, bool is_written) {
    if (has_gpu_kernel && is_written) device = x.device();
  });
  if (device.is_cpu()) cuda::note_host_kernel(launch.name());

  // A tensor that is given twice gets one copy.
  struct Moved {
    Tensor original, copy;
    bool is_written;
  };
  std::vector<Moved> moved;
  launch.for_each_tensor([&](Tensor& x, bool is_written) {
    x = x.alias();
    if (x.device() == device) return;
    auto at = std::ranges::find_if(moved, [&](const Moved& each) {
      return each.original.bytes() == x.bytes() && cuda::have_same_bytes(each.original, x);
    });
    if (at == moved.end()) {
      at = moved.insert(at, {x, cuda::block_like(x, device)});
      kernels::copy(x, at->copy);
    }
    at->is_written |= is_written;
    x = at->copy;
  });
  launch.run();
  for (const Moved& each : moved) {
    if (each.is_written) kernels::copy(each.copy, each.original);
  }
}

}  // namespace pd::gpu
