#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "util/text.hpp"

// Reading /proc and /sys, where any file may be missing, forbidden or gone a moment later.

namespace vidette {

/// The first word of a text, as a number.
inline std::optional<double> leadingNumber(std::string_view text, double scale = 1) {
  text = trim(text);
  const std::optional<double> number = parseNumber(text.substr(0, text.find(' ')));
  return number ? std::optional(*number * scale) : std::nullopt;
}

inline std::string firstLineOf(const std::filesystem::path& file) {
  std::string line;
  std::ifstream stream(file);
  std::getline(stream, line);
  return line;
}

inline std::optional<double> numberIn(const std::filesystem::path& file, double scale = 1) {
  return leadingNumber(firstLineOf(file), scale);
}

/// The lines of the form "key: value".
inline std::map<std::string, std::string> fieldsIn(const std::filesystem::path& file) {
  std::map<std::string, std::string> fields;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (const std::size_t colon = line.find(':'); colon != std::string::npos)
      fields[line.substr(0, colon)] = trim(std::string_view(line).substr(colon + 1));
  }
  return fields;
}

/// In the order of their names.
inline std::vector<std::filesystem::path> entriesIn(const std::filesystem::path& folder,
                                                    std::string_view prefix = "") {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) entries.push_back(*entry);
  }
  std::ranges::sort(entries);
  return entries;
}

/// Turns totals that only rise into their rise since the round before.
class Rises {
 public:
  /// Nothing for a total that is new, absent or has started again.
  std::optional<double> of(const std::string& key, std::optional<double> total) {
    if (!total) return std::nullopt;
    now_[key] = *total;
    const auto before = before_.find(key);
    if (before == before_.end() || *total < before->second) return std::nullopt;
    return *total - before->second;
  }

  void endRound() { before_ = std::exchange(now_, {}); }

 private:
  std::map<std::string, double> before_;
  std::map<std::string, double> now_;
};

}  // namespace vidette
