#include "gst/source/track_source.hpp"

#include <gst/base/gstbasesrc.h>
#include <gst/video/video.h>

#include <atomic>
#include <utility>

#include "gst/support/barrier.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

const char* orientationTagOf(Orientation orientation) {
  constexpr std::array kTags{"rotate-0",        "rotate-90",     "rotate-180",
                             "rotate-270",      "flip-rotate-0", "flip-rotate-180",
                             "flip-rotate-270", "flip-rotate-90"};
  return kTags.at(static_cast<std::size_t>(orientation));
}

class TrackSource {
 public:
  TrackSource(GstBaseSrc* base, std::string name, bool canSeek, OpenTrack open)
      : seekable(canSeek), base_(base), name_(std::move(name)), open_(std::move(open)) {}

  static TrackSource& of(void* element) {
    return *static_cast<TrackSource*>(g_object_get_data(G_OBJECT(element), kKey));
  }

  GstFlowReturn create(GstBuffer** out) {
    std::optional<TrackSample> sample;
    try {
      sample = read();
    } catch (const std::exception& error) {
      if (interrupted) return GST_FLOW_FLUSHING;
      fail("cannot read ", name_, ": ", error.what());
    }
    if (!sample) return interrupted ? GST_FLOW_FLUSHING : GST_FLOW_EOS;
    if (!caps_ || !gst_caps_is_equal(caps_.get(), sample->caps.get())) {
      caps_ = std::move(sample->caps);
      if (!gst_base_src_negotiate(base_))
        return GST_PAD_IS_FLUSHING(base_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    }
    if (sample->orientation && sample->orientation != orientation_) {
      orientation_ = sample->orientation;
      GstTagList* tags = gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION,
                                          orientationTagOf(*sample->orientation), nullptr);
      // gst_element_send_event() would wait for a state change, which waits for this thread.
      GST_ELEMENT_GET_CLASS(base_)->send_event(GST_ELEMENT(base_), gst_event_new_tag(tags));
    }
    if (!takesPadding && sample->orientation) packTightly(sample->buffer, caps_.get());
    GstBuffer* buffer = *out = sample->buffer.release();
    // The frame that covers the time of a seek begins before it.
    const GstClockTime start = std::max(GST_BUFFER_PTS(buffer), base_->segment.start);
    if (sample->orientation && GST_BUFFER_DURATION_IS_VALID(buffer)) {
      GST_BUFFER_DURATION(buffer) -=
          std::min(start - GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
      GST_BUFFER_PTS(buffer) = start;
    }
    GST_BUFFER_DTS(buffer) = GST_BUFFER_PTS(buffer);
    return GST_FLOW_OK;
  }

  bool seek(GstSegment& segment) {
    if (segment.rate < 0) return false;
    segment.time = segment.start;
    if (track_ || segment.position > 0) seekNs_ = static_cast<std::int64_t>(segment.position);
    orientation_.reset();
    return true;
  }

  bool negotiate() { return !caps_ || gst_base_src_set_caps(base_, caps_.get()); }

  static constexpr const char* kKey = "vidette-track";
  const bool seekable;
  std::atomic<bool> interrupted = false;
  std::atomic<guint32> lastSeek = GST_SEQNUM_INVALID;
  std::atomic<GstElement*> partner = nullptr;
  bool takesPadding = false;

 private:
  std::optional<TrackSample> read() {
    if (!track_) {
      track_ = open_(GST_ELEMENT(base_));
      GST_OBJECT_LOCK(base_);
      base_->segment.duration = track_->endNs().value_or(-1);
      GST_OBJECT_UNLOCK(base_);
    }
    if (const auto time = std::exchange(seekNs_, std::nullopt)) track_->seek(*time);
    return track_->read();
  }

  GstBaseSrc* base_;
  std::string name_;
  OpenTrack open_;
  std::unique_ptr<TrackReader<TrackSample>> track_;
  std::optional<std::int64_t> seekNs_;
  CapsRef caps_;
  std::optional<Orientation> orientation_;
};

gboolean handleTrackEvent(GstBaseSrc* base, GstEvent* event) {
  TrackSource& source = TrackSource::of(base);
  const bool seeks = GST_EVENT_TYPE(event) == GST_EVENT_SEEK;
  // A pipeline sends one seek up from each of its sinks.
  if (seeks && source.lastSeek.exchange(GST_EVENT_SEQNUM(event)) == GST_EVENT_SEQNUM(event))
    return TRUE;
  const gboolean done =
      GST_BASE_SRC_CLASS(g_type_class_peek(GST_TYPE_BASE_SRC))->event(base, event);
  if (GstElement* partner = source.partner; seeks && done && partner != nullptr)
    handleTrackEvent(GST_BASE_SRC(partner), event);
  if (seeks && !done) source.lastSeek = GST_SEQNUM_INVALID;
  return done;
}

void initTrackClass(void* klass, void* /*data*/) {
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(klass), "File track", "Source/File",
                                        "Part of vdtsource", "The Vidette authors");
  static GstStaticPadTemplate pad =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(klass), &pad);
  GstBaseSrcClass& methods = *GST_BASE_SRC_CLASS(klass);
  methods.event = handleTrackEvent;
  methods.create = [](GstBaseSrc* base, guint64 /*offset*/, guint /*size*/, GstBuffer** out) {
    // For an error, the base class would post a second one that says nothing.
    return guarded(GST_ELEMENT(base), GST_FLOW_EOS,
                   [&] { return TrackSource::of(base).create(out); });
  };
  methods.is_seekable = [](GstBaseSrc* base) -> gboolean { return TrackSource::of(base).seekable; };
  methods.do_seek = [](GstBaseSrc* base, GstSegment* segment) -> gboolean {
    return TrackSource::of(base).seek(*segment);
  };
  methods.negotiate = [](GstBaseSrc* base) -> gboolean {
    return TrackSource::of(base).negotiate();
  };
  methods.decide_allocation = [](GstBaseSrc* base, GstQuery* query) -> gboolean {
    TrackSource::of(base).takesPadding =
        gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    // Frames stay in the decoder's memory.
    while (gst_query_get_n_allocation_pools(query) > 0)
      gst_query_remove_nth_allocation_pool(query, 0);
    return TRUE;
  };
  methods.unlock = [](GstBaseSrc* base) -> gboolean {
    TrackSource::of(base).interrupted = true;
    return TRUE;
  };
  methods.unlock_stop = [](GstBaseSrc* base) -> gboolean {
    TrackSource::of(base).interrupted = false;
    return TRUE;
  };
}

}  // namespace

GstElement* addTrackSource(GstElement* bin, std::string name, bool seekable, OpenTrack open) {
  static const GType kType =
      g_type_register_static_simple(GST_TYPE_BASE_SRC, "VdtTrackSource", sizeof(GstBaseSrcClass),
                                    initTrackClass, sizeof(GstBaseSrc), nullptr, G_TYPE_FLAG_NONE);
  auto* base = GST_BASE_SRC(g_object_new(kType, nullptr));
  gst_base_src_set_format(base, GST_FORMAT_TIME);
  g_object_set_data_full(G_OBJECT(base), TrackSource::kKey,
                         new TrackSource(base, std::move(name), seekable, std::move(open)),
                         [](void* source) { delete static_cast<TrackSource*>(source); });
  gst_bin_add(GST_BIN(bin), GST_ELEMENT(base));
  return GST_ELEMENT(base);
}

bool isInterrupted(GstElement* source) {
  return TrackSource::of(source).interrupted;
}

void seekTogether(GstElement* one, GstElement* other) {
  TrackSource::of(one).partner = other;
  TrackSource::of(other).partner = one;
}

}  // namespace vidette
