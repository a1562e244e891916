#include "tokens.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "api.h"

namespace sim {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '$'; }

// A dot starts a new token, except within a number.
size_t token_length(std::string_view rest) {
  const auto through = [&](std::string_view end, size_t from) {
    return std::min(rest.find(end, from), rest.size() - end.size()) + end.size();
  };
  if (rest.starts_with("//")) return std::min(rest.find('\n'), rest.size());
  if (rest.starts_with("/*")) return through("*/", 2);
  if (rest[0] == '"') return through("\"", 1);
  if (!in_word(rest[0]) && rest[0] != '.' && rest[0] != '%') return 1;
  size_t length = 1;
  while (length < rest.size()) {
    if (rest.substr(length).starts_with("::"))
      length += 2;
    else if (in_word(rest[length]) || (rest[length] == '.' && is_digit(rest[0])))
      ++length;
    else
      break;
  }
  return length;
}

}  // namespace

Tokens::Tokens(std::string_view text) {
  uint32_t line = 1;
  while (!text.empty()) {
    std::string_view token = text.substr(0, token_length(text));
    if (token == ".loc" || token == ".file") {
      token = text.substr(0, text.find('\n'));
    } else if (!std::isspace(static_cast<unsigned char>(token[0])) && !token.starts_with("//") &&
               !token.starts_with("/*")) {
      tokens_.push_back({token, line});
    }
    line += std::ranges::count(token, '\n');
    text.remove_prefix(token.size());
  }
  tokens_.push_back({"<end>", line});
}

std::string_view Tokens::next() {
  if (at_end()) fail("the text ends too early");
  return tokens_[position++].text;
}

bool Tokens::accept(std::string_view text) {
  if (peek() != text) return false;
  ++position;
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) fail("expected " + std::string(text) + ", but found " + std::string(peek()));
}

bool Tokens::at_number() const { return is_digit(peek()[0]) || peek() == "-"; }

uint64_t Tokens::integer() {
  if (accept("-")) return -integer();
  if (!at_number()) fail("expected a number, but found " + std::string(peek()));
  return std::strtoull(next().data(), nullptr, 0);
}

void Tokens::skip_past(std::string_view text) {
  while (!accept(text)) next();
}

void Tokens::skip_block() {
  skip_past("{");
  while (!accept("}")) {
    if (peek() == "{")
      skip_block();
    else
      next();
  }
}

void Tokens::fail(const std::string& reason) const {
  throw Error<CUresult>{CUDA_ERROR_INVALID_PTX,
                        "PTX line " + std::to_string(line()) + ": " + reason};
}

}  // namespace sim
