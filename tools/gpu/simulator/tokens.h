// PTX text as a sequence of tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sim {

class Tokens {
 public:
  explicit Tokens(std::string_view text);

  bool at_end() const { return position + 1 >= tokens_.size(); }
  std::string_view peek() const { return tokens_[position].text; }
  uint32_t line() const { return tokens_[position].line; }
  std::string_view next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  uint64_t integer();
  bool at_number() const;
  void skip_past(std::string_view text);
  void skip_block();

  // Fails the load of the module.
  [[noreturn]] void fail(const std::string& reason) const;

  size_t position = 0;

 private:
  struct Token {
    std::string_view text;
    uint32_t line;
  };

  std::vector<Token> tokens_;
};

}  // namespace sim
