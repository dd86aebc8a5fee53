#pragma once

#include "core/rect.hpp"

namespace vidette {

/// A Kalman filter over a box's centre and size, in seconds. Its noise is in units of the box's
/// longer side, so one set of constants serves every resolution, distance and frame rate.
class BoxFilter {
 public:
  BoxFilter(const Box& box, float confidence);

  void predict(float seconds);
  void correct(const Box& box, float confidence);
  /// Follows the camera, which moved the picture by `offset` more than expected in `seconds`.
  void shift(Point offset, float seconds);
  void halt();
  /// Follows a change of the frame's size.
  void rescale(float x, float y);

  Box box() const;
  /// The squared Mahalanobis distance of a box's centre from the predicted one.
  float distance(const Box& box, float confidence) const;
  /// A box that any detection within `distance` of the prediction, or overlapping it, touches.
  Box reach(float distance) const;

 private:
  /// One coordinate and its rate.
  struct Axis {
    float value = 0;
    float rate = 0;
    float variance = 0;
    float covariance = 0;
    float rateVariance = 0;

    void predict(float seconds, float drift, float acceleration);
    void correct(float measured, float noise);
    void rescale(float factor);
  };

  struct Noise {
    float x;
    float y;
    float width;
    float height;
  };

  float scale() const;
  /// Variances of a detection.
  Noise noiseOf(const Box& box, float confidence) const;

  Axis x_;
  Axis y_;
  Axis width_;
  Axis height_;
  float surprise_ = 0;  ///< A running mean of distance(), which a moving camera raises.
};

}  // namespace vidette
