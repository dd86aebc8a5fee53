#pragma once

#include <sstream>
#include <string>

#include "vidette/error.hpp"

namespace vidette {

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  // The host application's locale must not put separators into numbers.
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Throws an error whose message is the parts in a row.
template <typename Kind = Error, typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw Kind(concat(parts...));
}

}  // namespace vidette
