#pragma once

#include <gst/audio/audio.h>
#include <gst/video/video.h>

#include <optional>

#include "gst/meta/annotations.hpp"
#include "gst/support/pads.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {

GstVideoOrientationMethod methodFor(Orientation orientation);

/// What the events so far say about the buffers that follow them.
class StreamState {
 public:
  StreamState() : StreamState(nullptr) {}
  explicit StreamState(GpuAccess* gpu);

  /// Takes serialised events. Throws for caps that it cannot use.
  void observe(GstEvent* event);

  /// The results so far of a frame that has just arrived. Call it once for each.
  Annotations read(GstBuffer* buffer);
  /// The pixels of such a frame, where they are.
  std::shared_ptr<VideoFrame> map(GstBuffer* buffer, GstMapFlags access) const;
  /// For a buffer that is not video: the identity of a frame of this size.
  Scene identify(GstBuffer* buffer, Size size);
  std::optional<std::int64_t> streamTimeOf(GstBuffer* buffer) const;

  /// For frames that come without the name of a source.
  void setName(std::string name) { name_ = std::move(name); }

  /// Leaves out the numbers of frames that never came.
  void skip(unsigned frames) { sequence_ += frames; }

  /// Says that sound has arrived, so that a new segment is a seek.
  void hear() { heard_ = true; }

  const GstVideoInfo& info() const { return info_; }
  /// Null before the first.
  GstCaps* caps() const { return caps_.get(); }
  const GstSegment& segment() const { return segment_; }
  /// Set while the stream is sound.
  const std::optional<GstAudioInfo>& sound() const { return sound_; }
  Orientation orientation() const;
  std::uint64_t generation() const { return generation_; }

 private:
  void setCaps(GstCaps* caps);
  void setTags(GstTagList* tags);
  void nextGeneration();

  GpuAccess* gpu_;
  std::string name_;
  CapsRef caps_;
  GstVideoInfo info_{};
  std::optional<GstAudioInfo> sound_;
  GstSegment segment_{};
  guint32 segmentSeqnum_ = GST_SEQNUM_INVALID;
  std::optional<Orientation> streamOrientation_;
  std::optional<Orientation> globalOrientation_;
  std::uint64_t generation_ = 0;
  std::uint64_t sequence_ = 0;
  bool heard_ = false;
};

}  // namespace vidette
