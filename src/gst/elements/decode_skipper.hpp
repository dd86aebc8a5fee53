#pragma once

#include <gst/gst.h>

#include <mutex>
#include <optional>
#include <set>

namespace vidette {

/// Keeps from a decoder the H.264 and H.265 frames that are not needed, if no other refers to them.
class DecodeSkipper {
 public:
  /// Every `interval`th frame is needed.
  explicit DecodeSkipper(unsigned interval) : interval_(interval) {}

  void watch(GstElement* decoder);
  /// How many skipped frames come before this decoded one, and after the last.
  unsigned takeSkippedBefore(GstClockTime pts);

 private:
  void observe(GstEvent* event);
  bool skips(GstBuffer* unit);
  bool isDisposable(GstBuffer* unit);

  unsigned interval_;
  std::mutex mutex_;
  bool h265_ = false;
  bool startCodes_ = false;  ///< Else each NAL unit has four bytes of length before it.
  int topLayer_ = 0;
  double frameNs_ = 0;  ///< 0 for a stream that cannot be skipped in.
  std::optional<GstClockTime> firstPts_;
  std::multiset<GstClockTime> skipped_;
};

}  // namespace vidette
