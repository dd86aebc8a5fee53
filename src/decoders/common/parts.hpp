#pragma once

#include "decoders/common/shapes.hpp"
#include "decoders/common/skeletons.hpp"

namespace vidette {

/// The numbers that follow a YOLO box and its scores, and what they stand for.
struct Parts {
  enum class Kind : std::uint8_t { None, Mask, Keypoints, Angle };

  Kind kind = Kind::None;
  std::size_t count = 0;
  std::size_t pointFields = 0;  ///< 2, or 3 with a confidence.
  std::size_t prototypeOutput = 0;
  Planes prototypes{};
  std::optional<Skeleton> skeleton{};  ///< Else the usual one for the count.

  /// Each is None where the evidence does not allow it.
  static Parts ofMask(const Evidence& evidence, std::size_t prototypeOutput);
  static Parts ofKeypoints(std::int64_t count, int pointsHinted);
  static Parts ofAngle() { return {Kind::Angle, 1}; }

  int keypointCount() const {
    return kind == Kind::Keypoints ? static_cast<int>(count / pointFields) : 0;
  }
};

/// Gives the objects of one run their masks or keypoints.
class PartReader {
 public:
  /// `fractions` says that the boxes were in fractions of the input.
  PartReader(const Parts& parts, const Decoding& run, bool fractions);

  /// The object's numbers are `step` apart.
  void complete(Object& object, const float* first, std::size_t step);

 private:
  void addMask(Object& object, const float* first, std::size_t step);
  void addKeypoints(Object& object, const float* first, std::size_t step) const;

  Parts parts_;
  const Decoding& run_;
  bool fractions_;
};

}  // namespace vidette
