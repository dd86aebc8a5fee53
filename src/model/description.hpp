#pragma once

#include <optional>
#include <string>

#include "core/labels.hpp"
#include "core/preprocess_spec.hpp"
#include "decoders/common/scores.hpp"
#include "util/json_value.hpp"

namespace vidette {

/// One fact about a model, and where it came from. The first source to offer it wins.
template <typename T>
struct Fact {
  std::optional<T> value{};
  std::string origin{};

  void offer(const T& offered, const std::string& from) {
    if (value) return;
    value = offered;
    origin = from;
  }

  /// The fact, after offering a last resort.
  const T& orElse(const T& fallback, const std::string& from) {
    offer(fallback, from);
    return *value;  // NOLINT(bugprone-unchecked-optional-access): just offered.
  }
};

/// The size of a model's input: fixed, or following the picture's shape.
struct InputSize {
  Size size{};
  EdgeLimits edges{};
};

/// A decoder's settings, as the Qualcomm IM SDK has them.
struct Settings {
  JsonValue json;
  std::filesystem::path folder;  ///< What its paths are relative to.
};

/// What is known of a model. Readers fill it in, the most trusted first.
struct Description {
  Fact<std::string> task;
  Fact<std::string> family;
  Fact<Labels> labels;
  Fact<int> classCount;
  /// Of TFLite's detection operator, whose ids leave out the background. Often left at COCO's 90.
  Fact<int> listedClasses;
  Fact<std::string> inputName;
  Fact<InputSize> inputSize;
  Fact<Layout> layout;
  Fact<ChannelOrder> order;
  Fact<Resize> resize;
  Fact<Normalization> normalization;
  Fact<float> padding;
  Fact<Filter> filter;
  Fact<float> cropFraction;
  Fact<int> topK;
  Fact<bool> softmax;
  Fact<Scores> scores;
  Fact<float> nmsThreshold;
  Fact<std::vector<float>> anchors;
  Fact<Labels> keypoints;  ///< One entry for each, named or not.
  // These change a family's defaults key by key, so they are read once the family is known.
  Fact<JsonValue> crop;
  Fact<JsonValue> sound;
  Fact<JsonValue> head;
  Fact<Settings> settings;
};

inline constexpr const char* kModuleOption = "the module option";
inline constexpr const char* kFromOutputs = "the outputs";
inline constexpr int kMaxInputSide = 4096;
inline constexpr int kMaxKeypoints = 1000;
/// A width and a height for three anchors on each of three strides.
inline constexpr std::size_t kAnchorValues = 18;

}  // namespace vidette
