// Decodes the body of a kernel: its scopes, operands and control flow. Every call is inlined, so a
// thread needs no stack.
#include <cuda.h>

#include <algorithm>
#include <stdexcept>

#include "module.h"

namespace sim {
namespace {

constexpr uint32_t kMostParameterBytes = 32764;
constexpr std::string_view kReturnLabel = "<return>";

const Instruction* jump(const Instruction* in, uint64_t*, Thread&) { return in + in->offset; }

template <bool kWhen>
const Instruction* jump_if(const Instruction* in, uint64_t* registers, Thread& thread) {
  if (from_bits<bool>(registers[in->operands[0]]) == kWhen) return in + in->offset;
  return proceed(in, registers, thread);
}

// A table is a row of jumps, after one that leads past them.
const Instruction* jump_by_table(const Instruction* in, uint64_t* registers, Thread&) {
  const Instruction* table = in + in->offset;
  const uint32_t index = registers[in->operands[0]];
  if (index >= uint32_t(table->offset - 1)) {
    throw Fault{in, CUDA_ERROR_ILLEGAL_INSTRUCTION, "the index lies outside the branch table"};
  }
  return table + 1 + index;
}

const Instruction* exit_thread(const Instruction*, uint64_t*, Thread&) { return nullptr; }

const Instruction* trap(const Instruction* in, uint64_t*, Thread&) {
  throw Fault{in, CUDA_ERROR_LAUNCH_FAILED, "trap"};
}

const Instruction* fail_assertion(const Instruction* in, uint64_t*, Thread&) {
  throw Fault{in, CUDA_ERROR_ASSERT, "an assertion failed"};
}

uint32_t place(uint32_t& used, uint32_t size, uint32_t alignment) {
  const uint32_t offset = (used + alignment - 1) / alignment * alignment;
  used = offset + size;
  return offset;
}

class BodyDecoder {
 public:
  BodyDecoder(Tokens& tokens, const Module& module, Kernel& kernel)
      : tokens_(tokens), module_(module), kernel_(kernel), emitter_(kernel) {}

  void decode(const Function& function) {
    dynamic_shared_ = emitter_.reserve(1);
    Scope arguments;
    for (Variable parameter : function.parameters) {
      parameter.address = place(kernel_.parameter_bytes, parameter.size, parameter.alignment);
      kernel_.parameters.push_back({uint32_t(parameter.address), parameter.size});
      arguments.variables[parameter.name] = parameter;
    }
    expand(function, std::move(arguments));
    emitter_.emit(exit_thread, {});
    kernel_.registers[dynamic_shared_] = place(kernel_.shared_bytes, 0, dynamic_alignment_);
    if (kernel_.shared_bytes > kMostSharedBytes) tokens_.fail("too much shared memory");
    if (kernel_.parameter_bytes > kMostParameterBytes) tokens_.fail("too many parameter bytes");
  }

 private:
  struct Family {  // As in `.reg .b32 %r<count>`.
    Register first;
    uint32_t count;
  };

  struct Scope {
    std::unordered_map<std::string_view, Register> registers;
    std::unordered_map<std::string_view, Family> families;
    std::unordered_map<std::string_view, Variable> variables;
    std::unordered_map<std::string_view, size_t> labels;
    std::vector<std::pair<std::string_view, size_t>> open_jumps;
  };

  size_t here() const { return kernel_.code.size(); }

  void expand(const Function& function, Scope arguments) {
    if (std::ranges::count(callers_, &function)) tokens_.fail("recursion is not simulated");
    callers_.push_back(&function);
    const size_t resume = std::exchange(tokens_.position, function.body);
    scopes_.push_back(std::move(arguments));
    block();
    for (const auto& [label, from] : scopes_.back().open_jumps) {
      if (label != kReturnLabel) tokens_.fail("unknown label " + std::string(label));
      kernel_.code[from].offset = here() - from;
    }
    scopes_.pop_back();
    tokens_.position = resume;
    callers_.pop_back();
  }

  void block() {
    tokens_.expect("{");
    scopes_.emplace_back();
    const uint32_t outer_local_bytes = local_bytes_;
    while (!tokens_.accept("}")) {
      if (tokens_.peek() == "{")
        block();
      else if (tokens_.peek()[0] == '.')
        directive();
      else if (!tokens_.accept(";"))
        statement();
    }
    local_bytes_ = outer_local_bytes;
    const Scope closed = std::move(scopes_.back());
    scopes_.pop_back();
    for (const auto& [label, from] : closed.open_jumps) {
      const auto found = closed.labels.find(label);
      if (found == closed.labels.end())
        scopes_.back().open_jumps.emplace_back(label, from);
      else
        kernel_.code[from].offset = found->second - from;
    }
  }

  void directive() {
    Scope& scope = scopes_.back();
    if (tokens_.accept(".reg")) {
      if (!parse_type(tokens_.next())) tokens_.fail("this kind of register is not simulated");
      do {
        const std::string_view name = tokens_.next();
        if (tokens_.accept("<")) {
          const uint32_t count = tokens_.integer();
          scope.families[name] = {emitter_.reserve(count), count};
          tokens_.expect(">");
        } else {
          scope.registers[name] = emitter_.reserve(1);
        }
      } while (tokens_.accept(","));
    } else if (tokens_.accept(".local") || tokens_.accept(".param")) {
      Variable variable = parse_variable(tokens_, Space::kLocal);
      variable.address = place(local_bytes_, variable.size, variable.alignment);
      kernel_.local_bytes = std::max(kernel_.local_bytes, local_bytes_);
      scope.variables[variable.name] = variable;
    } else if (tokens_.accept(".shared")) {
      const Variable variable = parse_variable(tokens_, Space::kShared);
      scope.variables[variable.name] = variable;
    } else if (tokens_.accept(".branchtargets")) {
      const size_t table = here();
      emitter_.emit(jump, {});
      do {
        emit_jump(jump, tokens_.next());
      } while (tokens_.accept(","));
      kernel_.code[table].offset = here() - table;
    } else if (tokens_.accept(".pragma")) {
      tokens_.next();
    } else {
      tokens_.fail("the directive " + std::string(tokens_.peek()) + " is not simulated");
    }
    tokens_.expect(";");
  }

  void emit_jump(Handler handler, std::string_view label, Register operand = kZero) {
    scopes_.back().open_jumps.emplace_back(label, here());
    emitter_.emit(handler, {operand});
  }

  void statement() {
    emitter_.begin_statement(tokens_.line());
    std::optional<Register> guard;
    bool when = true;
    if (tokens_.accept("@")) {
      when = !tokens_.accept("!");
      guard = named(tokens_.next()).registers[0];
    }
    Statement s{tokens_.next(), {}, {}, {}};
    if (tokens_.accept(":")) {
      scopes_.back().labels[s.opcode] = here();
      return;
    }
    std::string spelling(s.opcode);
    while (tokens_.peek()[0] == '.') {
      const std::string_view modifier = tokens_.next();
      spelling += modifier;
      if (const auto type = parse_type(modifier))
        s.types.push_back(*type);
      else if (modifier != ".uni" || s.opcode == "vote")
        s.modifiers.push_back(modifier.substr(1));
    }
    if (guard && s.opcode == "bra") {
      emit_jump(when ? jump_if<true> : jump_if<false>, tokens_.next(), *guard);
    } else {
      const size_t skip = here();
      if (guard) emitter_.emit(when ? jump_if<false> : jump_if<true>, {*guard});
      if (!decode_statement(s)) tokens_.fail("the instruction " + spelling + " is not simulated");
      if (guard) kernel_.code[skip].offset = here() - skip;
    }
    tokens_.expect(";");
  }

  bool decode_statement(Statement& s) {
    if (control_flow(s)) return s.modifiers.empty();
    while (tokens_.peek() != ";") {
      if (!s.operands.empty()) tokens_.expect(",");
      s.operands.push_back(operand(s.types.empty() ? Type{Type::kUnsigned, 32} : s.types.back()));
    }
    try {
      return (decode_access(s, emitter_) || decode_comparison(s, emitter_) ||
              decode_collective(s, emitter_) || decode_integer(s, emitter_) ||
              decode_float(s, emitter_)) &&
             s.modifiers.empty();
    } catch (const Unsupported&) {
      return false;
    } catch (const std::out_of_range&) {
      return false;
    }
  }

  bool control_flow(Statement& s) {
    if (s.opcode == "bra") {
      emit_jump(jump, tokens_.next());
    } else if (s.opcode == "brx" && s.take("idx")) {
      const Register index = operand({Type::kUnsigned, 32}).registers[0];
      tokens_.expect(",");
      emit_jump(jump_by_table, tokens_.next(), index);
    } else if (s.opcode == "ret" && callers_.size() > 1) {
      emit_jump(jump, kReturnLabel);
    } else if (s.opcode == "ret" || s.opcode == "exit") {
      emitter_.emit(exit_thread, {});
    } else if (s.opcode == "trap") {
      emitter_.emit(trap, {});
    } else if (s.opcode == "call") {
      call();
    } else {
      return false;
    }
    return true;
  }

  std::vector<Variable> call_arguments() {
    std::vector<Variable> arguments;
    if (!tokens_.accept("(")) return arguments;
    while (!tokens_.accept(")")) {
      const Variable* variable = find_variable(tokens_.next());
      if (!variable) tokens_.fail("the arguments of a call must be .param variables");
      arguments.push_back(*variable);
      tokens_.accept(",");
    }
    return arguments;
  }

  void call() {
    const std::vector<Variable> results = call_arguments();
    tokens_.accept(",");
    const std::string_view name = tokens_.next();
    tokens_.accept(",");
    const std::vector<Variable> arguments = call_arguments();
    if (name == "__assertfail") return emitter_.emit(fail_assertion, {});
    const auto found = module_.functions.find(name);
    if (found == module_.functions.end() || !found->second.body) {
      tokens_.fail("a call of " + std::string(name) + ", which the module does not define");
    }
    const Function& callee = found->second;
    Scope scope;
    const auto bind = [&](const std::vector<Variable>& formal,
                          const std::vector<Variable>& actual) {
      if (formal.size() != actual.size()) tokens_.fail("the call does not match the function");
      for (size_t i = 0; i < formal.size(); ++i) scope.variables[formal[i].name] = actual[i];
    };
    bind(callee.results, results);
    bind(callee.parameters, arguments);
    expand(callee, std::move(scope));
  }

  Operand operand(Type type) {
    if (tokens_.accept("!")) return {{emitter_.compute(not_handler(), operand(type).registers[0])}};
    if (tokens_.accept("{")) {
      Operand list;
      do {
        list.registers.push_back(operand(type).registers[0]);
      } while (tokens_.accept(","));
      tokens_.expect("}");
      return list;
    }
    if (tokens_.accept("[")) {
      Operand address =
          tokens_.at_number() ? operand({Type::kUnsigned, 64}) : named(tokens_.next());
      if (tokens_.accept("+") || tokens_.peek() == "-") address.offset = tokens_.integer();
      tokens_.expect("]");
      return address;
    }
    if (tokens_.at_number()) return {{emitter_.constant(parse_literal(tokens_, type))}};
    Operand result = named(tokens_.next());
    if (tokens_.accept("|")) result.registers.push_back(named(tokens_.next()).registers[0]);
    if (tokens_.accept("+")) {
      const auto add = lift<Word, Word>([](Word a, Word b) { return a + b; });
      result.registers[0] =
          emitter_.compute(add, result.registers[0], emitter_.constant(tokens_.integer()));
    }
    return result;
  }

  const Variable* find_variable(std::string_view name) const {
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->variables.find(name); found != scope->variables.end())
        return &found->second;
    }
    const auto found = module_.variables.find(name);
    return found == module_.variables.end() ? nullptr : &found->second;
  }

  std::optional<Register> find_register(std::string_view name) const {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const uint32_t number = stem == name ? ~0u : std::atoi(name.data() + stem.size());
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto found = scope->registers.find(name); found != scope->registers.end())
        return found->second;
      const auto family = scope->families.find(stem);
      if (family != scope->families.end() && number < family->second.count)
        return family->second.first + number;
    }
    return std::nullopt;
  }

  Register address_of(const Variable& variable) {
    if (variable.space != Space::kShared) return emitter_.constant(variable.address);
    if (variable.size == 0) {
      dynamic_alignment_ = std::max(dynamic_alignment_, variable.alignment);
      return dynamic_shared_;
    }
    const auto [entry, fresh] = shared_offsets_.try_emplace(variable.declared_at);
    if (fresh) entry->second = place(kernel_.shared_bytes, variable.size, variable.alignment);
    return emitter_.constant(entry->second);
  }

  Register along_axis(Register x) {
    if (tokens_.accept(".y")) return x + 1;
    if (tokens_.accept(".z")) return x + 2;
    tokens_.expect(".x");
    return x;
  }

  Operand named(std::string_view name) {
    if (const auto found = find_register(name)) return {{*found}};
    if (const Variable* variable = find_variable(name))
      return {{address_of(*variable)}, 0, variable->space};
    if (name == "_") return {{kSink}};
    if (name == "WARP_SZ") return {{emitter_.constant(kWarpSize)}};
    if (name == "%laneid") return {{kLane}};
    if (name == "%warpid") return {{kWarp}};
    if (name == "%tid") return {{along_axis(kThreadIndex)}};
    if (name == "%ntid") return {{along_axis(kBlockSize)}};
    if (name == "%ctaid") return {{along_axis(kBlockIndex)}};
    if (name == "%nctaid") return {{along_axis(kGridSize)}};
    tokens_.fail("the name " + std::string(name) + " is not declared, or not simulated");
  }

  Tokens& tokens_;
  const Module& module_;
  Kernel& kernel_;
  Emitter emitter_;
  std::vector<Scope> scopes_;
  std::vector<const Function*> callers_;
  std::unordered_map<size_t, uint32_t> shared_offsets_;
  uint32_t local_bytes_ = 0, dynamic_alignment_ = 1;
  Register dynamic_shared_ = kZero;
};

}  // namespace

Kernel decode_kernel(Tokens& tokens, const Module& module, const Function& function) {
  Kernel kernel;
  kernel.name = function.name;
  kernel.most_threads = std::min(function.most_threads, kMostThreads);
  BodyDecoder(tokens, module, kernel).decode(function);
  return kernel;
}

}  // namespace sim
