#include "module.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace sim {
namespace {

std::vector<Variable> parse_parameters(Tokens& tokens) {
  std::vector<Variable> parameters;
  if (!tokens.accept("(")) return parameters;
  while (!tokens.accept(")")) {
    tokens.expect(".param");
    parameters.push_back(parse_variable(tokens, Space::kParameter));
    tokens.accept(",");
  }
  return parameters;
}

void parse_function(Tokens& tokens, Module& module, bool is_kernel) {
  Function function{{}, is_kernel, parse_parameters(tokens), {}};
  function.name = tokens.next();
  function.parameters = parse_parameters(tokens);
  while (tokens.peek() != "{" && tokens.peek() != ";") {
    if (tokens.accept(".maxntid") || tokens.accept(".reqntid")) {
      function.most_threads = tokens.integer();
      while (tokens.accept(",")) function.most_threads *= tokens.integer();
    } else if (tokens.accept(".pragma")) {
      tokens.skip_past(";");
    } else if (tokens.accept(".minnctapersm") || tokens.accept(".maxnreg")) {
      tokens.integer();
    } else {
      tokens.expect(".noreturn");
    }
  }
  if (tokens.accept(";")) {
    module.functions.try_emplace(function.name, function);
    return;
  }
  function.body = tokens.position;
  tokens.skip_block();
  module.functions[function.name] = function;
}

uint64_t parse_initial_value(Tokens& tokens, const Module& module, Type type) {
  if (tokens.at_number()) return parse_literal(tokens, type);
  const bool generic = tokens.accept("generic") && tokens.accept("(");
  const auto found = module.variables.find(tokens.peek());
  if (found == module.variables.end())
    tokens.fail("unknown variable " + std::string(tokens.peek()));
  tokens.next();
  if (generic) tokens.expect(")");
  return found->second.address + (tokens.accept("+") ? tokens.integer() : 0);
}

void parse_global(Tokens& tokens, Module& module, int device) {
  Variable variable = parse_variable(tokens, Space::kGlobal);
  std::string initial;
  if (tokens.accept("=")) {
    while (tokens.peek() != ";") {
      if (tokens.accept("{") || tokens.accept("}") || tokens.accept(",")) continue;
      const uint64_t bits = parse_initial_value(tokens, module, variable.type);
      initial.append(reinterpret_cast<const char*>(&bits), variable.type.bytes());
    }
  }
  tokens.expect(";");
  initial.resize(std::max<size_t>({initial.size(), variable.size, 1}));
  const Allocation& allocation = allocate(device, initial.size());
  std::memcpy(allocation.bytes, initial.data(), initial.size());
  variable.address = allocation.address;
  module.variables[variable.name] = variable;
}

}  // namespace

std::optional<Type> parse_type(std::string_view name) {
  static const auto& types = *new std::unordered_map<std::string_view, Type>{
      {".pred", {Type::kPredicate, 1}},       {".b8", {Type::kUnsigned, 8}},
      {".u8", {Type::kUnsigned, 8}},          {".s8", {Type::kSigned, 8}},
      {".b16", {Type::kUnsigned, 16}},        {".u16", {Type::kUnsigned, 16}},
      {".s16", {Type::kSigned, 16}},          {".b32", {Type::kUnsigned, 32}},
      {".u32", {Type::kUnsigned, 32}},        {".s32", {Type::kSigned, 32}},
      {".b64", {Type::kUnsigned, 64}},        {".u64", {Type::kUnsigned, 64}},
      {".s64", {Type::kSigned, 64}},          {".f32", {Type::kFloat, 32}},
      {".f64", {Type::kFloat, 64}},           {".f16", {Type::kHalf, 16}},
      {".f16x2", {Type::kHalf, 16, true}},    {".bf16", {Type::kBFloat, 16}},
      {".bf16x2", {Type::kBFloat, 16, true}},
  };
  const auto found = types.find(name);
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

Variable parse_variable(Tokens& tokens, Space space) {
  Variable variable{{}, space, {}, 0, 1, tokens.position};
  if (tokens.accept(".align")) variable.alignment = tokens.integer();
  const uint32_t lanes = tokens.accept(".v2") ? 2 : tokens.accept(".v4") ? 4 : 1;
  const std::optional<Type> type = parse_type(tokens.peek());
  if (!type) tokens.fail("unknown type " + std::string(tokens.peek()));
  tokens.next();
  variable.type = *type;
  variable.size = lanes * type->bytes();
  variable.alignment = std::max(variable.alignment, variable.size);
  if (tokens.accept(".ptr")) {  // What a pointer points to is a hint.
    tokens.accept(".global");
    if (tokens.accept(".align")) tokens.integer();
  }
  variable.name = tokens.next();
  while (tokens.accept("[")) {
    variable.size *= tokens.at_number() ? tokens.integer() : 0;
    tokens.expect("]");
  }
  return variable;
}

uint64_t parse_literal(Tokens& tokens, Type type) {
  const bool negative = tokens.accept("-");
  const std::string_view text = tokens.peek();
  const bool single = text.starts_with("0f") || text.starts_with("0F");
  double value;
  if (single || text.starts_with("0d") || text.starts_with("0D")) {
    const uint64_t bits = std::strtoull(tokens.next().data() + 2, nullptr, 16);
    if (!negative && (type.kind != Type::kFloat || single == (type.bits == 32))) return bits;
    value = single ? from_bits<float>(bits) : from_bits<double>(bits);
  } else if (text.find('.') != text.npos) {
    value = std::strtod(tokens.next().data(), nullptr);
  } else {
    return negative ? -tokens.integer() : tokens.integer();
  }
  if (negative) value = -value;
  return type.bits == 32 ? to_bits(float(value)) : to_bits(value);
}

std::vector<Kernel> load_ptx(const char* text, int device) {
  Tokens tokens(text);
  Module module;
  tokens.expect(".version");
  tokens.next();
  tokens.expect(".target");
  if (!tokens.peek().starts_with("sm_") || std::atoi(tokens.peek().data() + 3) > 90) {
    tokens.fail("a device of compute capability 9.0 cannot run " + std::string(tokens.peek()));
  }
  tokens.skip_past(".address_size");
  tokens.expect("64");
  while (!tokens.at_end()) {
    if (tokens.accept(".visible") || tokens.accept(".weak") || tokens.accept(".extern")) continue;
    if (tokens.accept(".entry")) {
      parse_function(tokens, module, true);
    } else if (tokens.accept(".func")) {
      parse_function(tokens, module, false);
    } else if (tokens.accept(".global") || tokens.accept(".const")) {
      parse_global(tokens, module, device);
    } else if (tokens.accept(".shared")) {
      const Variable variable = parse_variable(tokens, Space::kShared);
      module.variables[variable.name] = variable;
      tokens.expect(";");
    } else if (tokens.accept(".section")) {
      tokens.skip_block();
    } else {
      tokens.expect(".pragma");
      tokens.skip_past(";");
    }
  }
  std::vector<Kernel> kernels;
  for (const auto& [name, function] : module.functions) {
    if (function.is_kernel && function.body)
      kernels.push_back(decode_kernel(tokens, module, function));
  }
  return kernels;
}

}  // namespace sim
