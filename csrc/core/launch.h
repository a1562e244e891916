// The arguments of a kernel, and a call of one that is kept as data so that a plan can repeat it.
#pragma once

#include <type_traits>

#include "core/function_ref.h"
#include "core/tensor.h"

namespace pd {

class Generator;

namespace kernels {

// A kernel's declaration says which tensors it writes to. It may read those as well.
using In = const Tensor&;
struct Out;
struct Outs;

}  // namespace kernels

// How an argument of a declared type reaches the kernel, and how it is kept for later.
template <class T>
struct Argument {
  using Passed = T;
  using Kept = std::remove_cvref_t<T>;
  static constexpr bool kIsWritten = false;
  static Kept keep(Passed value) { return value; }
};

template <class T>
struct Argument<std::span<const T>> {
  using Passed = std::span<const T>;
  using Kept = std::vector<T>;
  static constexpr bool kIsWritten = false;
  static Kept keep(Passed values) { return {values.begin(), values.end()}; }
};

template <>
struct Argument<kernels::Out> : Argument<kernels::In> {
  static constexpr bool kIsWritten = true;
};

template <>
struct Argument<kernels::Outs> : Argument<TensorSpan> {
  static constexpr bool kIsWritten = true;
};

// A struct of options that holds tensors lists them with `static void visit(auto& self, auto f)`.
template <class T>
concept HoldsTensors = std::is_convertible_v<T, Tensor> || std::is_convertible_v<T, TensorSpan> ||
                       requires(T value) { T::visit(value, [](auto&) {}); };

// Calls `visit` on each tensor in an argument, except the absent ones.
template <class T, class Visit>
void for_each_tensor(T& argument, const Visit& visit) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Tensor>) {
    if (argument) visit(argument);
  } else if constexpr (std::is_convertible_v<Plain, TensorSpan>) {
    for (auto& tensor : argument) for_each_tensor(tensor, visit);
  } else if constexpr (HoldsTensors<Plain>) {
    Plain::visit(argument, [&](auto& member) { for_each_tensor(member, visit); });
  }
}

// The argument with each of its tensors replaced.
template <class Declared, class T, class Replace>
decltype(auto) with_tensors(const T& argument, const Replace& replace) {
  if constexpr (HoldsTensors<T>) {
    auto copy = Argument<Declared>::keep(argument);
    for_each_tensor(copy, [&](Tensor& tensor) { tensor = replace(tensor); });
    return copy;
  } else {
    return (argument);
  }
}

class Launch {
 public:
  virtual ~Launch() = default;

  virtual void for_each_tensor(FunctionRef<void(Tensor&, bool is_written)> visit) = 0;
  // The caller keeps other threads from the handles of the tensors meanwhile.
  virtual void run() const = 0;
  // Null unless it draws random numbers.
  virtual Generator* generator() const = 0;
  virtual bool is_of(const void* kernel) const = 0;
  virtual const char* name() const = 0;
  virtual std::unique_ptr<Launch> clone() const = 0;
};

// While a thread has one, its launches are offered to it first.
class LaunchSink {
 public:
  // False if the kernel should run after all.
  virtual bool take(std::unique_ptr<Launch> launch) = 0;
  // Something was done that cannot be repeated from the launches alone. Raises.
  [[noreturn]] virtual void refuse(const char* reason) = 0;

 protected:
  ~LaunchSink() = default;
};

inline thread_local LaunchSink* launch_sink = nullptr;

}  // namespace pd
