// How values cross between an extension and the framework: as a run of integers, each value a tag
// and then its content. paddle/utils/cpp_extension/_wire.py is the other end.
#pragma once

#include <type_traits>

#include "paddle/extension/tensor.h"

namespace paddle::detail {

inline constexpr int64_t kWireVersion = 1;

// Takes a message and returns the reply, which is valid until the thread's next call. A message
// starts with its length. A reply is a value, or a failure.
using Channel = const int64_t* (*)(const int64_t*);
inline Channel host = nullptr;

enum Tag : int64_t { kNone, kBool, kInteger, kReal, kText, kList, kTensor, kFailure };

template <class T>
inline constexpr bool kIsVector = false;
template <class T>
inline constexpr bool kIsVector<std::vector<T>> = true;
template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<optional<T>> = true;

template <class Result = Tensor, class... Arguments>
Result call(const char* function, const Arguments&... arguments);

struct Wire {
  std::vector<int64_t> words{0};

  const int64_t* message() {
    words[0] = words.size();
    return words.data();
  }

  void begin_list(size_t count) { words.insert(words.end(), {kList, int64_t(count)}); }

  template <class T>
  void write(const T& value) {
    if constexpr (std::is_same_v<T, Tensor>) {
      if (!value.initialized()) return words.push_back(kNone);
      words.insert(words.end(), {kTensor, *value.handle_});
    } else if constexpr (std::is_same_v<T, DataType>) {
      write(kDataTypeNames[static_cast<int>(value)]);
    } else if constexpr (std::is_base_of_v<Place, T>) {
      write(value == CPUPlace() ? "cpu" : "gpu");
    } else if constexpr (std::is_same_v<T, std::nullopt_t>) {
      words.push_back(kNone);
    } else if constexpr (kIsOptional<T>) {
      value ? write(*value) : write(none);
    } else if constexpr (kIsVector<T>) {
      begin_list(value.size());
      for (const typename T::value_type& item : value) write(item);
    } else if constexpr (std::is_convertible_v<T, std::string>) {
      const std::string text(value);
      words.insert(words.end(), {kText, int64_t(text.size())});
      for (unsigned char byte : text) words.push_back(byte);
    } else if constexpr (std::is_integral_v<T>) {
      words.insert(words.end(), {std::is_same_v<T, bool> ? kBool : kInteger, int64_t(value)});
    } else {
      const double real = value;
      words.insert(words.end(), {kReal, 0});
      std::memcpy(&words.back(), &real, sizeof real);
    }
  }

  template <class T>
  static T read(const int64_t*& at) {
    if constexpr (kIsOptional<T> || std::is_same_v<T, Tensor>) {
      if (*at == kNone) return ++at, T();
    }
    if constexpr (kIsOptional<T>) {
      return read<typename T::value_type>(at);
    } else if constexpr (std::is_same_v<T, Tensor>) {
      expect(at, kTensor, "a tensor");
      Tensor x;
      x.handle_ = {new int64_t(*at++), release};
      x.data_ = reinterpret_cast<void*>(*at++);
      x.dtype_ = read<DataType>(at);
      x.shape_ = read<std::vector<int64_t>>(at);
      return x;
    } else if constexpr (std::is_same_v<T, DataType>) {
      const std::string name = read<std::string>(at);
      return DataType(std::find(kDataTypeNames, std::end(kDataTypeNames) - 1, name) -
                      kDataTypeNames);
    } else if constexpr (kIsVector<T>) {
      expect(at, kList, "a list");
      T items;
      for (int64_t left = *at++; left > 0; --left)
        items.push_back(read<typename T::value_type>(at));
      return items;
    } else if constexpr (std::is_same_v<T, std::string>) {
      expect(at, kText, "a string");
      const int64_t* first = at + 1;
      at = first + *at;
      return std::string(first, at);
    } else {
      const int64_t tag = *at++, word = *at++;
      PD_CHECK(tag == kBool || tag == kInteger || tag == kReal, "The function takes a number.");
      double real;
      std::memcpy(&real, &word, sizeof real);
      return tag == kReal ? T(real) : T(word);
    }
  }

 private:
  static void expect(const int64_t*& at, Tag tag, const char* kind) {
    if (*at++ != tag) PD_THROW("the function takes ", kind, " where the declaration has none.");
  }

  static void release(const int64_t* handle) {
    // A static tensor is destroyed after the framework has gone.
    if (host) call<optional<bool>>("release", *handle);
    delete handle;
  }
};

// Calls the framework's function of that name, such as "add" or "nn.functional.gelu".
template <class Result, class... Arguments>
Result call(const char* function, const Arguments&... arguments) {
  PD_CHECK(host, "The framework can be called only from within an operator.");
  Wire request;
  request.begin_list(1 + sizeof...(arguments));
  request.write(function);
  (request.write(arguments), ...);
  const int64_t* reply = host(request.message()) + 1;
  if (*reply == kFailure) throw std::runtime_error(Wire::read<std::string>(++reply));
  return Wire::read<Result>(reply);
}

}  // namespace paddle::detail
