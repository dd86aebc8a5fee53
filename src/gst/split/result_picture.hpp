#pragma once

#include "draw/overlay.hpp"
#include "gst/meta/tensor_stream.hpp"

namespace vidette {

/// Draws results on a picture of their own: a transparent one, or a super-resolved frame.
class ResultPicture {
 public:
  /// What suits the results and is among what downstream allows.
  static CapsRef capsFor(const Scene& scene, std::pair<int, int> rate, GstCaps* allowed);

  /// `frame` gives the colour to a model that enlarges only luma. It may be null.
  BufferRef draw(SceneRecord record, GstSample* frame, const GstCaps* caps);

 private:
  Overlay overlay_;
};

inline constexpr const char* kResultPictureCaps =
    "video/x-raw, format={RGBA, BGRA, ARGB, ABGR, RGBx, BGRx, xRGB, xBGR, RGB, BGR}";

}  // namespace vidette
