#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/labels.hpp"

namespace vidette {

/// Boxes from this score up to the threshold are kept as candidates for the tracker.
inline constexpr float kCandidateConfidence = 0.1F;

/// Which of a model's results the user wants, and what to call them.
struct DecoderSpec {
  std::string stage{};
  Labels labels{};
  std::vector<bool> wanted{};  ///< By class id. Empty means all.
  float confidence = 0.25F;
  float nmsThreshold = 0.45F;
  std::size_t maxResults = 0;     ///< 0 means all.
  std::optional<bool> softmax{};  ///< For a classifier. Unset, its outputs decide.

  bool wants(int classId) const {
    const auto index = static_cast<std::size_t>(classId);
    if (labels.onlyNamed && !labels.has(classId)) return false;
    return wanted.empty() || (index < wanted.size() && wanted[index]);
  }
};

}  // namespace vidette
