#pragma once

#include <span>
#include <string>
#include <vector>

#include "util/text_pattern.hpp"

// Connectionist temporal classification: a score for each token at each step, where token 0 is a
// blank and a token that repeats over steps counts once.

namespace vidette {

struct CtcScores {
  std::span<const float> values;  ///< [step][token]
  std::size_t tokens;
  bool logits;
  std::vector<int> allowed{};  ///< The only tokens that may be read, blank included. Empty for all.

  std::size_t steps() const { return values.size() / tokens; }
};

struct CtcToken {
  int id = 0;
  std::size_t firstStep = 0;
  std::size_t endStep = 0;
  float probability = 0;
};

/// The best token of each step.
std::vector<CtcToken> readGreedily(const CtcScores& scores);

/// The most probable reading whose text matches a pattern. Empty if it finds none.
std::vector<CtcToken> readMatching(const CtcScores& scores, const std::vector<std::string>& texts,
                                   const TextPattern& pattern);

}  // namespace vidette
