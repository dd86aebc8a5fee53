#pragma once

#include <algorithm>
#include <array>

#include "util/json_value.hpp"
#include "util/text.hpp"

namespace vidette {

/// The words that a file uses for the values of a choice.
template <typename T, std::size_t Count>
using Names = std::array<std::pair<std::string_view, T>, Count>;

template <typename T, std::size_t Count>
T choice(const JsonValue& json, const Names<T, Count>& names) {
  std::vector<std::string> known;
  for (const auto& [name, value] : names) {
    if (lowercase(trim(json.string())) == lowercase(name)) return value;
    known.emplace_back(name);
  }
  json.refuse("one of " + join(known));
}

template <typename T, std::size_t Count>
std::string nameIn(const Names<T, Count>& names, const T& value) {
  const auto found = std::ranges::find(names, value, &std::pair<std::string_view, T>::second);
  return std::string(found != names.end() ? found->first : "");
}

}  // namespace vidette
