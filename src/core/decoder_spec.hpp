#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/gallery.hpp"
#include "core/labels.hpp"
#include "core/preprocess_spec.hpp"
#include "util/text_pattern.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Boxes from this score up to the threshold are kept as candidates for the tracker.
inline constexpr float kCandidateConfidence = 0.1F;
inline constexpr float kUsualConfidence = 0.25F;
inline constexpr float kUsualNmsThreshold = 0.45F;

/// The values that a pixel of a text detector's maps must exceed.
struct TextThresholds {
  float peak = 0.7F;  ///< Somewhere in a word.
  float link = 0.4F;
  float low = 0.4F;
};

/// A morphable face, each part as [vertex][x, y, z][coefficient].
struct FaceBasis {
  static constexpr std::size_t kShapes = 219;
  static constexpr std::size_t kExpressions = 39;
  static constexpr std::size_t kLeastVertices = 3190;

  std::vector<float> mean{};
  std::vector<float> shape{};
  std::vector<float> expression{};
};

/// Which of a model's results the user wants, what to call them, and what its decoder needs.
struct DecoderSpec {
  std::string stage{};
  Labels labels{};
  std::vector<bool> wanted{};  ///< By class id. Empty means all.
  float confidence = kUsualConfidence;
  float nmsThreshold = kUsualNmsThreshold;
  std::size_t maxResults = 0;     ///< 0 means all.
  std::optional<bool> softmax{};  ///< For a classifier. Unset, its outputs decide.

  // Where these are empty, the family's own count.
  Labels keypoints{};
  std::map<int, Labels> keypointsOfClass{};
  std::vector<Link> links{};
  std::vector<Link> poseTree{};  ///< PoseNet's edges, in the order of its displacements.

  TextThresholds text{};
  std::string alphabet{};
  std::optional<TextPattern> pattern{};
  Gallery faces{};
  FaceBasis faceBasis{};
  std::vector<std::vector<float>> prompts{};  ///< The embedding of each class's name.
  // A model that gives a picture gives it as it takes it.
  Normalization pixels = kZeroToOne;
  ChannelOrder order = ChannelOrder::Rgb;

  // For a decoder from outside, which reads its own files and names its own classes.
  std::string labelFile{};
  std::string settingsText{};
  std::vector<std::string> wantedNames{};
  std::vector<TensorInfo> tensorsToMake{};  ///< Empty for the same as it is given.

  bool deviceTensors = false;  ///< Raw outputs may go into a scene while they are on a device.

  bool wants(int classId) const {
    const auto index = static_cast<std::size_t>(classId);
    if (labels.onlyNamed && !labels.has(classId)) return false;
    return wanted.empty() || (index < wanted.size() && wanted[index]);
  }
};

}  // namespace vidette
