#include "core/gallery.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vidette {
namespace {

float dot(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0F);
}

}  // namespace

bool normalize(std::vector<float>& vector) {
  const float length = std::sqrt(dot(vector, vector));
  if (!std::isnormal(length)) vector.clear();
  for (float& value : vector) value /= length;
  return !vector.empty();
}

Gallery::Match Gallery::nearest(std::span<const float> embedding) const {
  Match best;
  for (int index = 0; index < std::ssize(identities); ++index) {
    for (const std::vector<float>& known : identities[index].embeddings) {
      const float similarity = known.size() == embedding.size() ? dot(known, embedding) : 0;
      if (similarity > best.similarity) best = {index, std::min(similarity, 1.0F)};
    }
  }
  return best;
}

}  // namespace vidette
