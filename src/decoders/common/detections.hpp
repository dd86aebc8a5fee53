#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "decoders/common/family_match.hpp"

namespace vidette {

/// Whether a model's boxes need non-maximum suppression.
enum class Overlaps : std::uint8_t { Suppress, Keep };

/// Collects a detector's boxes and applies the user's choices to them.
class Detections {
 public:
  /// Gives an object its keypoints or its mask. It takes the `source` that came with the box.
  using Complete = std::function<void(Object& object, std::size_t source)>;

  Detections(const Decoding& run, Overlaps overlaps);

  /// The least score that can become an object or a candidate.
  float floor() const { return floor_; }

  /// Ignores low scores, unwanted classes and boxes that are empty or not finite.
  void add(const Box& box, int classId, float score, std::size_t source = 0, float angle = 0);

  /// Moves the boxes into the run's scene, best first, and gives it any doubt of them. Only those
  /// that remain are completed.
  void finish(const Complete& complete = {});

 private:
  struct Entry {
    Box box;
    float angle;
    int classId;
    float score;
    std::size_t source;
  };

  void weigh(const Box& box, int classId, float score);
  void suppressOverlaps();
  std::string doubt() const;

  const Decoding& run_;
  const DecoderSpec& spec_;
  Overlaps overlaps_;
  float floor_;
  std::vector<Entry> entries_;
  float largestScore_ = 0;
  int largestClass_ = 0;
  int sureBoxes_ = 0;
  int senselessBoxes_ = 0;  ///< Of the sure ones.
};

}  // namespace vidette
