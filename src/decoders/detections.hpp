#pragma once

#include <cstdint>
#include <vector>

#include "core/decoder_spec.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Whether a model's boxes need non-maximum suppression.
enum class Overlaps : std::uint8_t { Suppress, Keep };

/// Collects a detector's boxes and applies the user's choices to them.
class Detections {
 public:
  Detections(DecoderSpec spec, Overlaps overlaps);

  /// The least score that can become an object or a candidate.
  float floor() const { return floor_; }

  /// Ignores low scores, unwanted classes and boxes that are empty or not finite.
  void add(const Box& box, int classId, float score);

  /// Moves the boxes into the scene, best first.
  void moveInto(Scene& scene);

 private:
  struct Entry {
    Box box;
    int classId;
    float score;
  };

  void suppressOverlaps();

  DecoderSpec spec_;
  Overlaps overlaps_;
  float floor_;
  std::vector<Entry> entries_;
};

}  // namespace vidette
