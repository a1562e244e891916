// The device boundary. Operators check their arguments, allocate their results and launch a
// `Kernel`; a back end plugs in by providing an implementation of each.
#pragma once

#include <optional>
#include <tuple>
#include <utility>

#include "core/events.h"
#include "core/gpu.h"
#include "core/launch.h"

namespace pd {

// The interpreter's lock, as far as the core knows it. It guards all tensor metadata and the
// tape, and is given up only around a kernel.
struct HostLock {
  void* (*release)() = nullptr;
  void (*acquire)(void*) = nullptr;
};
inline HostLock host_lock;

// While one lives, kernels keep the lock.
class KeepLocked {
 public:
  KeepLocked() : release_(std::exchange(host_lock.release, nullptr)) {}
  KeepLocked(const KeepLocked&) = delete;
  ~KeepLocked() { host_lock.release = release_; }

 private:
  void* (*release_)();
};

namespace detail {

class Unlocked {
 public:
  Unlocked() : state_(host_lock.release ? host_lock.release() : nullptr) {}
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() {
    if (state_) host_lock.acquire(state_);
  }

 private:
  void* state_;
};

}  // namespace detail

// Whether a GPU's kernel needs all of its tensors on that GPU, or copes with any mixture.
enum class Placement { Together, Anywhere };

// Arguments are inputs first, then results. A kernel must accept empty tensors, and may raise.
template <class... Args>
class Kernel {
 public:
  using Function = void (*)(typename Argument<Args>::Passed...);
  using Arguments = std::tuple<typename Argument<Args>::Kept...>;

  explicit constexpr Kernel(const char* name, Placement placement = Placement::Together)
      : name_(name), placement_(placement) {}

  void operator()(typename Argument<Args>::Passed... args) const { call(false, args...); }

  [[gnu::noinline]] std::unique_ptr<Launch> keep(typename Argument<Args>::Passed... args) const {
    return std::make_unique<Kept>(*this, Arguments(Argument<Args>::keep(args)...));
  }

  // Null if the launch is one of another kernel.
  Arguments* arguments_of(Launch& launch) const {
    return launch.is_of(this) ? &static_cast<Kept&>(launch).arguments : nullptr;
  }

  bool provide(DeviceType device, Function function) {
    functions_[static_cast<int>(device)] = function;
    return true;
  }

 private:
  static constexpr int64_t kWorthUnlocking = 1 << 14;

  void call(bool has_private_handles, typename Argument<Args>::Passed... args) const {
    DeviceType device = DeviceType::CPU;
    int64_t elements = 0;
    const auto survey = [&](const Tensor& x) {
      device = std::max(device, x.device().type);
      elements += x.numel();
    };
    (for_each_tensor(args, survey), ...);
    if (device == DeviceType::Meta) return;
    const Function function = functions_[static_cast<int>(device)];
    if (launch_sink && launch_sink->take(keep(args...))) return;
    if (device != DeviceType::CPU && !(function && is_placed(args...))) [[unlikely]]
      return gpu::run_on_copies(*keep(args...), function != nullptr);

    Span span(name_, "Kernel");
    if (span) (for_each_tensor(args, [&](const Tensor& x) { span.add_shape(x.shape()); }), ...);
    if (elements < kWorthUnlocking) {
      function(args...);
      return note_writes(args...);
    }
    const auto run_unlocked = [function](typename Argument<Args>::Passed... pinned) {
      const detail::Unlocked unlocked;
      function(pinned...);
      note_writes(pinned...);
    };
    if (has_private_handles) return run_unlocked(args...);
    // Another thread could otherwise reshape or rebind a tensor under the running kernel.
    run_unlocked(with_tensors<Args>(args, [](const Tensor& x) { return x.alias(); })...);
  }

  struct Kept final : Launch {
    Kept(const Kernel& kernel, Arguments arguments)
        : kernel(kernel), arguments(std::move(arguments)) {}

    void for_each_tensor(FunctionRef<void(Tensor&, bool)> visit) override {
      const auto visit_each = [&](auto& argument, bool is_written) {
        pd::for_each_tensor(argument, [&](Tensor& x) { visit(x, is_written); });
      };
      std::apply([&](auto&... args) { (visit_each(args, Argument<Args>::kIsWritten), ...); },
                 arguments);
    }
    void run() const override {
      std::apply([&](const auto&... args) { kernel.call(true, args...); }, arguments);
    }
    Generator* generator() const override {
      if constexpr ((std::is_same_v<Args, Generator*> || ...)) return std::get<0>(arguments);
      return nullptr;
    }
    bool is_of(const void* other) const override { return other == &kernel; }
    const char* name() const override { return kernel.name_; }
    std::unique_ptr<Launch> clone() const override { return std::make_unique<Kept>(*this); }

    const Kernel& kernel;
    Arguments arguments;
  };

  [[gnu::noinline]] bool is_placed(typename Argument<Args>::Passed... args) const {
    std::optional<Device> shared;
    bool is_shared = true;
    const auto compare = [&](const Tensor& x) {
      is_shared &= x.device() == shared.value_or(x.device());
      shared = x.device();
    };
    if (placement_ == Placement::Together) (for_each_tensor(args, compare), ...);
    return is_shared;
  }

  static void note_writes(typename Argument<Args>::Passed... args) {
    const auto note = [](const Tensor& x) { x.storage()->note_write(); };
    ((Argument<Args>::kIsWritten ? for_each_tensor(args, note) : void()), ...);
  }

  const char* name_;
  Placement placement_;
  Function functions_[kDeviceTypeCount] = {};
};

}  // namespace pd

// Makes the function `name` that is in scope the implementation of `kernels::name`.
#define PD_PROVIDE(device, name)                       \
  [[maybe_unused]] static const bool provides_##name = \
      ::pd::kernels::name.provide(::pd::DeviceType::device, name)
