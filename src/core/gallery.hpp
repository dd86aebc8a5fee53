#pragma once

#include <span>
#include <string>
#include <vector>

namespace vidette {

/// Scales a vector to length 1. False, and empty, if it has no usable length.
bool normalize(std::vector<float>& vector);

/// Embeddings whose owners are known.
struct Gallery {
  struct Identity {
    std::string name{};
    std::vector<std::vector<float>> embeddings{};  ///< Each of length 1.
    std::vector<float> liveness{};                 ///< Only in a Qualcomm face database.
  };

  struct Match {
    int index = -1;
    float similarity = 0;  ///< The cosine, up to 1.
  };

  std::vector<Identity> identities{};

  /// The identity with the most similar embedding. The index is -1 if none is similar at all.
  Match nearest(std::span<const float> embedding) const;
};

}  // namespace vidette
