#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace pd {

// The categories that Paddle programs match on. Each maps to one Python exception type.
enum class ErrorKind {
  InvalidArgument,
  InvalidType,
  OutOfRange,
  NotFound,
  PreconditionNotMet,
  ResourceExhausted,
};

// The message does not name the call: the bindings prefix the operator that the user called.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind(kind) {}
  ErrorKind kind;
};

// The outermost public operator that is running on this thread.
inline thread_local const char* current_call = nullptr;

// Overload `describe` beside a type to use it in messages.
std::string describe(std::string_view text);
std::string describe(double number);
template <class T>
  requires std::is_integral_v<T>
std::string describe(T number) {
  return std::to_string(number);
}

// One piece of a message. It only borrows the value, so that a check costs little code.
class Piece {
 public:
  template <class T>
  Piece(const T& value)
      : value_(&value), print_([](const void* p) { return describe(*static_cast<const T*>(p)); }) {}
  std::string str() const { return print_(value_); }

 private:
  const void* value_;
  std::string (*print_)(const void*);
};

[[noreturn, gnu::cold]] void fail(ErrorKind kind, std::initializer_list<Piece> message);

}  // namespace pd

#define PD_FAIL(kind, ...) ::pd::fail(::pd::ErrorKind::kind, {__VA_ARGS__})
#define PD_CHECK_AS(kind, condition, ...)         \
  do {                                            \
    if (!(condition)) PD_FAIL(kind, __VA_ARGS__); \
  } while (false)
#define PD_CHECK(condition, ...) PD_CHECK_AS(InvalidArgument, condition, __VA_ARGS__)
