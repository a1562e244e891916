// PD_BUILD_OP and its kin, and the entry point through which the framework finds what they declare.
#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "paddle/extension/wire.h"

namespace paddle {

inline std::string Grad(const std::string& name) { return name + "@GRAD"; }
inline std::string Vec(const std::string& name) { return name + "@VECTOR"; }
inline std::string Optional(const std::string& name) { return name + "@OPTIONAL"; }

namespace detail {

// Reads a list of arguments, of which it may take only the first, and writes the result.
using Function = std::function<void(const int64_t* arguments, Wire& reply)>;

template <class Result, class... Parameters>
Function adapt(Result (*function)(Parameters...)) {
  return [function](const int64_t* at, Wire& reply) {
    const int64_t count = at[1];
    at += 2;
    PD_CHECK(count >= int64_t(sizeof...(Parameters)), "The function takes ", sizeof...(Parameters),
             " arguments, but the inputs and attributes are only ", count, ".");
    std::tuple<std::decay_t<Parameters>...> arguments{Wire::read<std::decay_t<Parameters>>(at)...};
    if constexpr (std::is_void_v<Result>) {
      std::apply(function, arguments);
      reply.begin_list(0);
    } else {
      // The framework takes the results before it is told to release them.
      call<optional<bool>>("keep", std::apply(function, arguments));
      reply.write(none);
    }
  };
}

struct Declaration {
  std::string name;
  int order;
  std::vector<std::string> inputs, outputs, attributes;
  std::vector<std::vector<std::string>> inplace;
  std::map<std::string, Function> functions;
};

inline std::deque<Declaration>& declarations() {
  static std::deque<Declaration> all;
  return all;
}

inline void describe(Wire& reply) {
  reply.begin_list(declarations().size());
  for (const Declaration& each : declarations()) {
    reply.begin_list(7);
    reply.write(each.name);
    reply.write(each.order);
    for (const auto* names : {&each.inputs, &each.outputs, &each.attributes}) reply.write(*names);
    reply.write(each.inplace);
    reply.begin_list(each.functions.size());
    for (const auto& function : each.functions) reply.write(function.first);
  }
}

}  // namespace detail

class OpMetaInfoBuilder {
 public:
  OpMetaInfoBuilder(std::string name, int order) : self_(&detail::declarations().emplace_back()) {
    self_->name = std::move(name);
    self_->order = order;
  }

  using Names = std::vector<std::string>;
  OpMetaInfoBuilder& Inputs(Names&& names) { return self_->inputs = names, *this; }
  OpMetaInfoBuilder& Outputs(Names&& names) { return self_->outputs = names, *this; }
  // Each as "name: type".
  OpMetaInfoBuilder& Attrs(Names&& names) { return self_->attributes = names, *this; }
  // From an input to the output that it becomes.
  OpMetaInfoBuilder& SetInplaceMap(std::map<std::string, std::string>&& pairs) {
    for (const auto& [input, output] : pairs) self_->inplace.push_back({input, output});
    return *this;
  }
  OpMetaInfoBuilder& SetKernelFn(detail::Function function) { return set("kernel", function); }
  OpMetaInfoBuilder& SetInferShapeFn(detail::Function function) { return set("shape", function); }
  OpMetaInfoBuilder& SetInferDtypeFn(detail::Function function) { return set("dtype", function); }

 private:
  OpMetaInfoBuilder& set(const char* role, detail::Function function) {
    self_->functions[role] = std::move(function);
    return *this;
  }

  detail::Declaration* self_;
};

}  // namespace paddle

#define PD_KERNEL(...) ::paddle::detail::adapt(&__VA_ARGS__)
#define PD_INFER_SHAPE PD_KERNEL
#define PD_INFER_DTYPE PD_KERNEL

#define PD_DECLARE(name, order)                                                     \
  [[maybe_unused]] static ::paddle::OpMetaInfoBuilder pd_declare_##name##_##order = \
      ::paddle::OpMetaInfoBuilder(#name, order)
#define PD_BUILD_OP(name) PD_DECLARE(name, 0)
#define PD_BUILD_GRAD_OP(name) PD_DECLARE(name, 1)
#define PD_BUILD_DOUBLE_GRAD_OP(name) PD_DECLARE(name, 2)

#define PD_ENTRY extern "C" __attribute__((visibility("default"), used)) inline

// Returns the version of the wire format that the extension was compiled for.
PD_ENTRY int64_t paddle_extension_connect(paddle::detail::Channel host) {
  paddle::detail::host = host;
  return paddle::detail::kWireVersion;
}

// A message is "describe", or the role of a function, a declaration's number and a list.
PD_ENTRY const int64_t* paddle_extension_call(const int64_t* message) {
  using namespace paddle::detail;
  thread_local Wire kept;
  Wire reply;
  const auto fail = [&](const char* reason) {
    reply = {{0, kFailure}};
    reply.write(reason);
  };
  try {
    const int64_t* at = message + 3;
    if (const std::string role = Wire::read<std::string>(at); role == "describe") {
      describe(reply);
    } else {
      const Declaration& declaration = declarations().at(Wire::read<size_t>(at));
      declaration.functions.at(role)(at, reply);
    }
  } catch (const std::exception& error) {
    fail(error.what());
  } catch (...) {
    fail("it threw something that is no std::exception.");
  }
  return (kept = std::move(reply)).message();
}
