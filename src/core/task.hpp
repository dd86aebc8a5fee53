#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace vidette {

/// What a model's results are.
enum class Task : std::uint8_t {
  Detection,
  OrientedDetection,
  TextDetection,
  InstanceSegmentation,
  Pose,
  Classification,
  AudioClassification,
  SemanticSegmentation,
  Depth,
  SuperResolution,
  TextRecognition,
  SpeechRecognition,
  Embedding,
  Raw,
};

/// As a model-info spells them, in that order.
inline constexpr auto kTaskNames = std::to_array<std::string_view>(
    {"detection", "oriented-detection", "text-detection", "instance-segmentation", "pose",
     "classification", "audio-classification", "semantic-segmentation", "depth", "super-resolution",
     "text-recognition", "speech-recognition", "embedding", "raw"});

constexpr std::string_view nameOf(Task task) {
  return kTaskNames.at(static_cast<std::size_t>(task));
}

constexpr std::optional<Task> taskNamed(std::string_view name) {
  const auto* found = std::ranges::find(kTaskNames, name);
  if (found == kTaskNames.end()) return std::nullopt;
  return static_cast<Task>(found - kTaskNames.begin());
}

/// Whether its results are objects, on which a chained model can run.
constexpr bool findsObjects(Task task) {
  return task <= Task::Pose;
}

constexpr bool classifies(Task task) {
  return task == Task::Classification || task == Task::AudioClassification;
}

constexpr bool givesText(Task task) {
  return task == Task::TextRecognition || task == Task::SpeechRecognition;
}

}  // namespace vidette
