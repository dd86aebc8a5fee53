#include "gst/base/stream_state.hpp"

#include <algorithm>
#include <array>

#include "core/mapping.hpp"
#include "gst/support/colorimetry.hpp"
#include "gst/support/handles.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// In the order of Orientation.
constexpr std::array kMethods{GST_VIDEO_ORIENTATION_IDENTITY, GST_VIDEO_ORIENTATION_90R,
                              GST_VIDEO_ORIENTATION_180,      GST_VIDEO_ORIENTATION_90L,
                              GST_VIDEO_ORIENTATION_HORIZ,    GST_VIDEO_ORIENTATION_VERT,
                              GST_VIDEO_ORIENTATION_UL_LR,    GST_VIDEO_ORIENTATION_UR_LL};

std::optional<Orientation> orientationIn(GstTagList* tags) {
  GstVideoOrientationMethod method{};
  if (!gst_video_orientation_from_tag(tags, &method)) return std::nullopt;
  const auto* found = std::ranges::find(kMethods, method);
  return static_cast<Orientation>(found != kMethods.end() ? found - kMethods.begin() : 0);
}

}  // namespace

GstVideoOrientationMethod methodFor(Orientation orientation) {
  return kMethods.at(static_cast<std::size_t>(orientation));
}

StreamState::StreamState(GpuAccess* gpu) : gpu_(gpu) {
  gst_video_info_init(&info_);
  gst_segment_init(&segment_, GST_FORMAT_TIME);
}

void StreamState::observe(GstEvent* event) {
  GstCaps* caps = nullptr;
  GstTagList* tags = nullptr;
  switch (GST_EVENT_TYPE(event)) {
    case GST_EVENT_STREAM_START:
      streamOrientation_ = globalOrientation_ = std::nullopt;
      break;
    case GST_EVENT_CAPS:
      gst_event_parse_caps(event, &caps);
      setCaps(caps);
      break;
    case GST_EVENT_TAG:
      gst_event_parse_tag(event, &tags);
      setTags(tags);
      break;
    case GST_EVENT_SEGMENT:
      // A seek that does not flush shows only in its number. An edit list's segments share one.
      if ((sequence_ > 0 || heard_) && gst_event_get_seqnum(event) != segmentSeqnum_)
        nextGeneration();
      segmentSeqnum_ = gst_event_get_seqnum(event);
      gst_event_copy_segment(event, &segment_);
      break;
    case GST_EVENT_FLUSH_STOP:
      nextGeneration();
      break;
    default:
      break;
  }
}

void StreamState::setCaps(GstCaps* caps) {
  caps_ = share(caps);
  sound_.reset();
  gst_video_info_init(&info_);
  if (isNamed(caps, "audio/x-raw")) {
    if (gst_audio_info_from_caps(&sound_.emplace(), caps)) return;
    fail("cannot read the caps ", textOf(caps), " as raw sound");
  }
  if (!isNamed(caps, "video/x-raw")) return;
  GstVideoInfo info;
  if (!readVideoCaps(info, caps)) {
    fail("cannot read the caps ", textOf(caps), " as raw video");
  }
  if (info.width < 1 || info.height < 1 || info.width > kMaxPictureSide ||
      info.height > kMaxPictureSide) {
    fail("the picture is ", info.width, "x", info.height, "; each side must be from 1 to ",
         kMaxPictureSide);
  }
  if (gpu_ != nullptr && !isOnGl(caps))
    gpu_->allowOnCpu("the frames are in system memory. Put glupload before this element.");
  info_ = info;
}

void StreamState::setTags(GstTagList* tags) {
  const bool global = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL;
  (global ? globalOrientation_ : streamOrientation_) = orientationIn(tags);
}

void StreamState::nextGeneration() {
  ++generation_;
  sequence_ = 0;
  heard_ = false;
}

Orientation StreamState::orientation() const {
  return streamOrientation_.value_or(globalOrientation_.value_or(Orientation::Upright));
}

std::optional<std::int64_t> StreamState::streamTimeOf(GstBuffer* buffer) const {
  if (!GST_BUFFER_PTS_IS_VALID(buffer)) return std::nullopt;
  guint64 time = GST_BUFFER_PTS(buffer);
  const int sign = segment_.format == GST_FORMAT_TIME
                       ? gst_segment_to_stream_time_full(&segment_, GST_FORMAT_TIME, time, &time)
                       : 1;
  return sign != 0 ? std::optional(sign * static_cast<std::int64_t>(time)) : std::nullopt;
}

std::shared_ptr<VideoFrame> StreamState::map(GstBuffer* buffer, GstMapFlags access) const {
  return std::make_shared<VideoFrame>(buffer, info_, orientation(), access,
                                      isOnGl(caps()) ? gpu_ : nullptr);
}

Scene StreamState::identify(GstBuffer* buffer, Size size) {
  return {.generation = generation_,
          .sequence = sequence_++,
          .ptsNs = streamTimeOf(buffer),
          .size = size};
}

Annotations StreamState::read(GstBuffer* buffer) {
  if (info_.width == 0)
    fail(caps_ ? "the stream is " + textOf(caps_.get()) + "; expected raw video"
               : "a buffer came before any caps");
  const Size size{info_.width, info_.height};
  Annotations annotations(buffer, identify(buffer, size));
  Scene& scene = annotations.scene();
  // Some scalers copy metas without transforming them.
  if (scene.size != size) mapScene(scene, Mapping::scaling(scene.size, size), size);
  if (scene.source.empty()) scene.source = name_;
  scene.orientation = orientation();
  scene.ptsNs = streamTimeOf(buffer);
  return annotations;
}

}  // namespace vidette
