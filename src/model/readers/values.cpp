// Values that several kinds of description write the same way.

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "model/readers/readers.hpp"

namespace vidette {

Labels labelsFrom(const JsonValue& json) {
  Labels labels;
  if (json.isArray()) {
    for (const JsonValue& name : json.items()) labels.names.push_back(name.string());
    return labels;
  }
  for (const std::string& key : json.keys()) {
    const double id = parseNumber(key).value_or(-1);
    if (id < 0 || id >= kMaxClasses || id != std::floor(id)) json.refuse("class ids as its keys");
    const auto index = static_cast<std::size_t>(id);
    labels.names.resize(std::max(labels.names.size(), index + 1));
    labels.names[index] = json[key].string();
  }
  return labels;
}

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
