// The declarations of a PTX module, from which each kernel is then decoded by itself.
#pragma once

#include "decode.h"
#include "tokens.h"

namespace sim {

struct Variable {
  std::string_view name;
  Space space;
  Type type;
  uint32_t size;  // 0 for dynamic shared memory.
  uint32_t alignment;
  size_t declared_at;    // Tells apart variables of one name.
  uint64_t address = 0;  // In its space. Shared variables are placed by each kernel.
};

struct Function {
  std::string_view name;
  bool is_kernel;
  std::vector<Variable> results, parameters;
  unsigned most_threads = kMostThreads;
  size_t body = 0;  // The position of its opening brace; 0 if it is only declared.
};

struct Module {
  std::unordered_map<std::string_view, Variable> variables;
  std::unordered_map<std::string_view, Function> functions;
};

// Reads what follows the space in a declaration, up to the initialiser.
Variable parse_variable(Tokens& tokens, Space space);

// The bits of a literal, as a value of `type`.
uint64_t parse_literal(Tokens& tokens, Type type);

Kernel decode_kernel(Tokens& tokens, const Module& module, const Function& function);

}  // namespace sim
