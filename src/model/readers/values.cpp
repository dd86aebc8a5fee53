// Values that several kinds of description write the same way.

#include <algorithm>

#include "model/readers/readers.hpp"

namespace vidette {

Normalization normalizationFrom(const JsonValue& scale, const JsonValue& mean,
                                const JsonValue& deviation) {
  Normalization normalization = kZeroToOne;
  if (scale) normalization.scale = static_cast<float>(scale.number());
  if (mean) normalization.mean = mean.triple();
  if (deviation) normalization.deviation = deviation.triple();
  if (!(normalization.scale > 0)) scale.refuse("a number above 0");
  if (!(std::ranges::min(normalization.deviation) > 0)) deviation.refuse("numbers above 0");
  return normalization;
}

}  // namespace vidette
