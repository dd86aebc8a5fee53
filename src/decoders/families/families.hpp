#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/sound_spec.hpp"
#include "core/task.hpp"
#include "decoders/common/head_match.hpp"

namespace vidette {

/// What a family was trained with, unless a model says otherwise.
struct TrainingDefaults {
  Resize resize = Resize::Stretch;
  std::optional<Normalization> normalization = kZeroToOne;  ///< None where the family has no habit.
  ChannelOrder order = ChannelOrder::Rgb;
  float padding = 114;
  Size size{};         ///< Where the model's input size is dynamic...
  EdgeLimits edges{};  ///< ...or these.
  CropSpec crop{};
  float nmsThreshold = kUsualNmsThreshold;
  float confidence = kUsualConfidence;  ///< For an embedding, the cosine of a match.
  std::optional<SoundSpec> sound{};     ///< Set for a model that listens.
  std::string_view labelFile{};         ///< What its makers call that, to find it beside the model.
  int cocoClasses = kCocoClasses;  ///< How it numbers COCO, where its outputs do not show that.
  bool prompted = false;           ///< Its classes are whatever its labels say.
};

/// Models that share an output layout and a way of preprocessing.
struct Family {
  std::string_view name;
  Task task;
  std::string_view outputs;               ///< In words, for messages.
  FamilyMatch (*match)(const Evidence&);  ///< Null for a family that is a head.
  TrainingDefaults defaults;
  bool onlyByName = false;  ///< Its outputs would not tell it from another row.
  KnownHead head{};

  FamilyMatch explain(const Evidence& evidence) const;
  bool findsObjects() const { return vidette::findsObjects(task); }
};

/// A name may have several rows, one for each way of exporting it.
std::span<const Family> families();

}  // namespace vidette
