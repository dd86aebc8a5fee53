#include "gst/meta/batch.hpp"

#include <gst/analytics/analytics.h>

#include <algorithm>
#include <span>

#include "gst/support/pads.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr const char* kWrapper = "vidette-stream-event";

#if GST_CHECK_VERSION(1, 28, 0)
template <typename T>
T** releaseAll(std::vector<MiniObjectRef<T>>& objects) {
  auto** array = g_new(T*, objects.size());
  for (std::size_t i = 0; i < objects.size(); ++i) array[i] = objects[i].release();
  return array;
}

/// GStreamer 1.28.1 leaks each stream's array of sticky events, so it finds none.
void freeStickyEvents(void* /*data*/, GstMiniObject* container) {
  const GstAnalyticsBatchMeta* meta =
      gst_buffer_get_analytics_batch_meta(GST_BUFFER_CAST(container));
  for (gsize i = 0; meta != nullptr && i < meta->n_streams; ++i) {
    GstAnalyticsBatchStream& stream = meta->streams[i];
    for (; stream.n_sticky_events > 0; --stream.n_sticky_events)
      gst_event_unref(stream.sticky_events[stream.n_sticky_events - 1]);
    g_free(static_cast<void*>(stream.sticky_events));
    stream.sticky_events = nullptr;
  }
}
#endif

/// A stream has one event of each type, but tags of two scopes and custom events of any name.
bool replaces(GstEvent* event, GstEvent* old) {
  return GST_EVENT_TYPE(event) == GST_EVENT_TYPE(old) &&
         ((gst_event_type_get_flags(GST_EVENT_TYPE(event)) & GST_EVENT_TYPE_STICKY_MULTI) == 0 ||
          gst_event_has_name(old, gst_structure_get_name(gst_event_get_structure(event))));
}

}  // namespace

#if GST_CHECK_VERSION(1, 28, 0)
std::vector<BatchStream> readBatch(GstBuffer* container) {
  const GstAnalyticsBatchMeta* meta = gst_buffer_get_analytics_batch_meta(container);
  if (meta == nullptr) fail("a buffer of a batch stream has no GstAnalyticsBatchMeta");
  std::vector<BatchStream> streams;
  for (const GstAnalyticsBatchStream& given : std::span(meta->streams, meta->n_streams)) {
    if (given.index >= kMaxStreams)
      fail("a batch has the stream index ", given.index, "; expected at most ", kMaxStreams,
           " streams");
    BatchStream& stream = streams.emplace_back(given.index);
    for (GstEvent* event : std::span(given.sticky_events, given.n_sticky_events))
      stream.sticky.push_back(share(event));
    for (GstMiniObject* object : std::span(given.objects, given.n_objects)) {
      if (!GST_IS_BUFFER_LIST(object)) {
        stream.objects.push_back(share(object));
        continue;
      }
      for (guint i = 0; i < gst_buffer_list_length(GST_BUFFER_LIST_CAST(object)); ++i)
        stream.objects.push_back(
            share(GST_MINI_OBJECT_CAST(gst_buffer_list_get(GST_BUFFER_LIST_CAST(object), i))));
    }
  }
  return streams;
}

BufferRef makeBatch(std::vector<BatchStream> streams) {
  BufferRef container(gst_buffer_new());
  GstAnalyticsBatchMeta* meta = gst_buffer_add_analytics_batch_meta(container.get());
  meta->streams = g_new0(GstAnalyticsBatchStream, streams.size());
  for (BatchStream& stream : streams) {
    meta->streams[meta->n_streams++] = {stream.index,          releaseAll(stream.sticky),
                                        stream.sticky.size(),  releaseAll(stream.objects),
                                        stream.objects.size(), {}};
  }
  gst_mini_object_weak_ref(GST_MINI_OBJECT_CAST(container.get()), freeStickyEvents, nullptr);
  return container;
}
#else
std::vector<BatchStream> readBatch(GstBuffer* /*container*/) {
  fail("batches of streams need GStreamer 1.28");
}

BufferRef makeBatch(std::vector<BatchStream> /*streams*/) {
  fail("batches of streams need GStreamer 1.28");
}
#endif

GstEvent* wrapForStream(unsigned index, GstEvent* event) {
  return gst_event_new_custom(GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_START
                                  ? GST_EVENT_CUSTOM_DOWNSTREAM_OOB
                                  : GST_EVENT_CUSTOM_UPSTREAM,
                              gst_structure_new(kWrapper, "index", G_TYPE_UINT, index, "event",
                                                GST_TYPE_EVENT, event, nullptr));
}

EventRef unwrapForStream(GstEvent* wrapped, unsigned& index) {
  GstEvent* event = nullptr;
  if (gst_event_has_name(wrapped, kWrapper))
    gst_structure_get(gst_event_get_structure(wrapped), "index", G_TYPE_UINT, &index, "event",
                      GST_TYPE_EVENT, &event, nullptr);
  return EventRef(event);
}

bool StickyEvents::update(GstEvent* event) {
  const auto old = std::ranges::find_if(
      events_, [&](const EventRef& own) { return replaces(event, own.get()); });
  if (old != events_.end() && old->get() == event) return false;
  if (old != events_.end()) events_.erase(old);
  const auto typeOf = [](const EventRef& own) { return GST_EVENT_TYPE(own.get()); };
  events_.insert(std::ranges::upper_bound(events_, GST_EVENT_TYPE(event), {}, typeOf),
                 share(event));
  return true;
}

std::vector<EventRef> StickyEvents::all() const {
  std::vector<EventRef> events;
  for (const EventRef& event : events_) events.push_back(share(event.get()));
  return events;
}

}  // namespace vidette
