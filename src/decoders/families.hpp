#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/preprocess_spec.hpp"
#include "decoders/decoder.hpp"

namespace vidette {

/// Models that share an output layout and a way of preprocessing.
struct Family {
  std::string_view name;
  std::string_view task;
  std::string_view outputs;  ///< In words, for messages.
  Fit (*fit)(const Evidence&);
  // What the family was trained with, unless a model says otherwise.
  Resize resize = Resize::Letterbox;
  std::optional<Normalization> normalization = kZeroToOne;  ///< None where the family has no habit.
  ChannelOrder order = ChannelOrder::Rgb;
  EdgeLimits edges{};  ///< Where the model's input size is dynamic.
};

/// A name may have several rows, one for each way of exporting it.
std::span<const Family> families();

}  // namespace vidette
