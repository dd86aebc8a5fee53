#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace vidette {

/// A regular expression in Perl's syntax that a whole text must match. Any thread may use it.
class TextPattern {
 public:
  enum class Match : std::uint8_t { No, Start, Whole };

  /// Throws UsageError if it is no regular expression.
  explicit TextPattern(const std::string& expression);

  /// Start means that more text could make it match.
  Match match(const std::string& text) const;

 private:
  std::shared_ptr<void> regex_;
};

}  // namespace vidette
