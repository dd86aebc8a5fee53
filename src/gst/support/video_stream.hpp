#pragma once

#include <gst/video/video.h>

#include <optional>

#include "vidette/scene.hpp"

namespace vidette {

GstVideoOrientationMethod methodFor(Orientation orientation);

/// What the events so far say about the buffers that follow them.
class VideoStream {
 public:
  VideoStream();

  /// Takes serialised events. Throws for caps that it cannot use.
  void observe(GstEvent* event);

  /// An empty scene with the identity of the next buffer.
  Scene identify(GstBuffer* buffer);

  const GstVideoInfo& info() const { return info_; }
  Orientation orientation() const;

 private:
  void setCaps(GstCaps* caps);
  void setTags(GstTagList* tags);
  void nextGeneration();

  GstVideoInfo info_{};
  GstSegment segment_{};
  guint32 segmentSeqnum_ = GST_SEQNUM_INVALID;
  std::optional<Orientation> streamOrientation_;
  std::optional<Orientation> globalOrientation_;
  std::uint64_t generation_ = 0;
  std::uint64_t sequence_ = 0;
};

}  // namespace vidette
