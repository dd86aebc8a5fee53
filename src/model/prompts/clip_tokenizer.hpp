#pragma once

#include <filesystem>
#include <unordered_map>

#include "util/json_value.hpp"

namespace vidette {

/// CLIP's byte pair encoding.
class ClipTokenizer {
 public:
  /// The folder has vocab.json and merges.txt.
  explicit ClipTokenizer(const std::filesystem::path& folder);

  /// Takes UTF-8. The ids include those that start and end a text.
  std::vector<int> operator()(const std::string& text) const;

 private:
  std::vector<std::string> piecesOf(std::string_view word) const;

  JsonValue ids_;
  std::unordered_map<std::string, std::size_t> ranks_;  ///< Of two pieces with a space between.
};

}  // namespace vidette
