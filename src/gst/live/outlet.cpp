#include "gst/live/outlet.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <utility>

#include "gst/support/decoding.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/media_samples.hpp"
#include "util/log.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

/// Whether its planes are elsewhere than its caps alone would place them.
bool isPadded(GstBuffer* frame, GstCaps* caps) {
  const GstVideoMeta* layout = gst_buffer_get_video_meta(frame);
  GstVideoInfo info;
  return layout != nullptr && isInSystemMemory(caps) && gst_video_info_from_caps(&info, caps) &&
         !(std::equal(info.offset, info.offset + layout->n_planes, layout->offset) &&
           std::equal(info.stride, info.stride + layout->n_planes, layout->stride));
}

}  // namespace

Outlet& Outlet::addTo(GstElement* bin) {
  static const GType kType = registerType({.name = "vdtoutlet",
                                           .typeName = "VdtOutlet",
                                           .title = "Live stream",
                                           .category = "Source",
                                           .description = "Part of vdtsource",
                                           .pads = {{"src", GST_PAD_SRC, "ANY"}},
                                           .create = create<Outlet>,
                                           .isLiveSource = true});
  return dynamic_cast<Outlet&>(*Element::of(addElement(bin, kType)));
}

void Outlet::construct() {
  pad_ = addPad(
      "src", {.event = [](EventRef event) { return GST_EVENT_TYPE(event.get()) != GST_EVENT_SEEK; },
              .query = [this](GstQuery* query) { return answer(query); },
              .activate = [this](bool active) { activate(active); }});
  gst_pad_use_fixed_caps(pad_);
}

bool Outlet::takeSentEvent(EventRef event) {
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_EOS) return false;
  put({.event = std::move(event)});
  return true;
}

std::optional<std::int64_t> Outlet::runningNs() const {
  GST_OBJECT_LOCK(gst());
  const bool playing = GST_STATE(gst()) == GST_STATE_PLAYING;
  GST_OBJECT_UNLOCK(gst());
  if (!playing) return std::nullopt;
  const GstClockTime time = gst_element_get_current_running_time(gst());
  return GST_CLOCK_TIME_IS_VALID(time) ? static_cast<std::int64_t>(time)
                                       : steadyNowNs() - createdNs_;
}

CapsRef Outlet::acceptedCaps() const {
  return CapsRef(gst_pad_peer_query_caps(pad_, nullptr));
}

void Outlet::becomeLossless(std::optional<std::int64_t> durationNs) {
  const std::scoped_lock lock(mutex_);
  lossless_ = true;
  durationNs_ = durationNs;
}

void Outlet::put(Item item, const std::stop_token& stop) {
  constexpr std::size_t kLosslessDepth = 2;
  std::unique_lock lock(mutex_);
  if (lossless_ && item.buffer)
    changed_.wait(lock, stop, [this] { return !open_ || items_.size() < kLosslessDepth; });
  if (!open_) return;
  if (item.event && GST_EVENT_TYPE(item.event.get()) == GST_EVENT_EOS) open_ = false;
  items_.push_back(std::move(item));
  if (!lossless_) dropStale();
  changed_.notify_all();
}

void Outlet::dropStale() {
  // Against a downstream that has stopped for good, while connections come and go.
  constexpr std::size_t kMaxItems = 256;
  if (items_.size() > kMaxItems) items_.pop_front();
  const Item& newest = items_.back();
  if (!newest.buffer) return;
  const bool sound = isNamed(newest.caps.get(), "audio/x-raw");
  const GstClockTime maxAge = sound ? 2 * GST_SECOND : 250 * GST_MSECOND;
  const GstClockTime now = GST_BUFFER_PTS(newest.buffer.get());
  constexpr std::size_t kMaxFrames = 16;
  for (;;) {
    const auto oldest = std::find_if(items_.begin(), items_.end() - 1, [](const Item& item) {
      return item.buffer && !item.precious;
    });
    if (oldest == items_.end() - 1 || (GST_BUFFER_PTS(oldest->buffer.get()) + maxAge >= now &&
                                       (sound || items_.size() <= kMaxFrames)))
      return;
    logDebug(Topic::Live, "downstream is behind, so the oldest frame is dropped");
    if (oldest->telemetry) oldest->telemetry->count(StreamTelemetry::Counter::LatestReplaced);
    items_.erase(oldest);
  }
}

void Outlet::activate(bool active) {
  if (active) {
    gst_pad_start_task(
        pad_, [](void* self) { static_cast<Outlet*>(self)->pushNext(); }, this, nullptr);
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    open_ = false;
    items_.clear();
  }
  changed_.notify_all();
  gst_pad_stop_task(pad_);
}

bool Outlet::answer(GstQuery* query) {
  std::unique_lock lock(mutex_);
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
    constexpr GstClockTime kJitter = 100 * GST_MSECOND;
    gst_query_set_latency(query, !lossless_, lossless_ ? 0 : kJitter, GST_CLOCK_TIME_NONE);
    return true;
  }
  if (GST_QUERY_TYPE(query) == GST_QUERY_DURATION && durationNs_) {
    GstFormat format{};
    gst_query_parse_duration(query, &format, nullptr);
    if (format == GST_FORMAT_TIME) gst_query_set_duration(query, format, *durationNs_);
    return format == GST_FORMAT_TIME;
  }
  lock.unlock();
  return gst_pad_query_default(pad_, GST_OBJECT(gst()), query);
}

void Outlet::pushNext() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !open_ || !items_.empty(); });
  if (items_.empty()) {
    lock.unlock();
    gst_pad_pause_task(pad_);
    return;
  }
  Item item = std::move(items_.front());
  items_.pop_front();
  lock.unlock();
  changed_.notify_all();

  if (!std::exchange(begun_, true)) {
    GstEvent* start = gst_event_new_stream_start(
        OwnedString(gst_pad_create_stream_id(pad_, gst(), nullptr)).get());
    gst_event_set_group_id(start, gst_util_group_id_next());
    gst_pad_push_event(pad_, start);
  }
  if (item.buffer) return pushBuffer(std::move(item));
  if (!caps_ && GST_EVENT_TYPE(item.event.get()) == GST_EVENT_TAG) {
    earlyTags_ = std::move(item.event);
  } else {
    gst_pad_push_event(pad_, item.event.release());
  }
}

void Outlet::pushBuffer(Item item) {
  const bool first = !caps_;
  const bool changed = first || !gst_caps_is_equal(caps_.get(), item.caps.get());
  if (changed) {
    caps_ = std::move(item.caps);
    gst_pad_push_event(pad_, gst_event_new_caps(caps_.get()));
  }
  if (first) {
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(pad_, gst_event_new_segment(&segment));
    if (earlyTags_) gst_pad_push_event(pad_, earlyTags_.release());
  }
  if (changed && isNamed(caps_.get(), "video/x-raw")) {
    const QueryRef query(gst_query_new_allocation(caps_.get(), FALSE));
    takesPadding_ = gst_pad_peer_query(pad_, query.get()) &&
                    gst_query_find_allocation_meta(query.get(), GST_VIDEO_META_API_TYPE, nullptr);
  }
  if (!takesPadding_ && isPadded(item.buffer.get(), caps_.get()) &&
      !guarded(gst(), [&] { packTightly(item.buffer, caps_.get()); }))
    return;
  const GstFlowReturn flow = gst_pad_push(pad_, item.buffer.release());
  if (flow > GST_FLOW_EOS) return;
  if (flow == GST_FLOW_NOT_NEGOTIATED) GST_ELEMENT_FLOW_ERROR(gst(), flow);
  {
    const std::scoped_lock lock(mutex_);
    open_ = false;
    items_.clear();
  }
  changed_.notify_all();
  gst_pad_push_event(pad_, gst_event_new_eos());
}

}  // namespace vidette
