#include "core/error.h"

#include <cstdio>

namespace pd {

std::string describe(std::string_view text) { return std::string(text); }

std::string describe(double number) {
  char text[32];
  std::snprintf(text, sizeof text, "%g", number);
  return text;
}

void fail(ErrorKind kind, std::initializer_list<Piece> message) {
  std::string text;
  for (const Piece& piece : message) text += piece.str();
  throw Error(kind, text);
}

}  // namespace pd
