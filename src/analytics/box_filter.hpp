#pragma once

#include <array>

#include "core/rect.hpp"

namespace vidette {

/// A number for each of a box's centre x, centre y, width and height.
using BoxVector = std::array<float, 4>;

/// What a filter assumes. Lengths are in sides of the box, so that the same numbers serve every
/// resolution and distance, and times are in seconds.
struct BoxNoise {
  BoxVector jitter;   ///< How far a detection is from the line through its neighbours in time.
  BoxVector agility;  ///< A factor on the variance of motion.
  BoxVector speed;    ///< The standard deviation of a new track's rates.
};

/// What one detection shows about the noise.
struct Residuals {
  BoxVector jitter;
  BoxVector lag;  ///< 1 where the prediction erred to the same side as before, else -1.
};

/// A constant-velocity Kalman filter over a box's centre and size.
/// `doubt` is a factor on the error of one detection, and 1 for a usual one.
class BoxFilter {
 public:
  BoxFilter(const Box& box, float doubt, const BoxNoise& noise);

  void predict(float seconds, const BoxNoise& noise);
  void correct(const Box& box, float doubt, const BoxNoise& noise);
  /// Follows the camera, which moved the picture by `offset` more than expected in `seconds`.
  void shift(Point offset, float seconds);
  void halt();
  void holdSize();
  /// Follows a change of the frame's size.
  void rescale(float x, float y);

  Box box() const;
  /// Between the filter's box and the last detection: the less that jitters, the nearer to it.
  Box bestBox(float doubt, const BoxNoise& noise) const;
  /// A box that every detection that could be this object touches.
  Box reach() const;
  /// The log of the density of a detection, up to a constant.
  float logLikelihood(const Box& box, float doubt, const BoxNoise& noise) const;
  /// For a detection that has not been given to correct() yet, and follows two that have.
  Residuals residualsOf(const Box& box, float doubt) const;
  /// The standard deviation of the centre, in sides.
  float uncertainty() const;
  /// In sides a second.
  BoxVector rates() const;

 private:
  /// One coordinate and its rate.
  struct Axis {
    float value = 0;
    float rate = 0;
    float variance = 0;
    float covariance = 0;
    float rateVariance = 0;
    float measured = 0;      ///< By the last detection.
    float measuredStep = 0;  ///< From the one before.
    float error = 0;         ///< Of the last prediction.

    void predict(float seconds, float drift, float acceleration);
    void correct(float measurement, float noise);
    void rescale(float factor);
  };

  void updateSides();
  float varianceOf(std::size_t axis, float doubt, const BoxNoise& noise) const;

  std::array<Axis, 4> axes_;
  BoxVector sides_{};      ///< Each axis's unit of length.
  float surprise_ = 1;     ///< A running mean of the centre's squared error, over that expected.
  float seconds_ = 0;      ///< Since the last detection.
  float stepSeconds_ = 0;  ///< Between the last two.
};

}  // namespace vidette
