#include "gst/inference/queued_element.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxQueuedEvents = 256;

/// Asks a pool for the buffers that the queue holds, on top of those that downstream holds.
void addToPools(GstQuery* query, guint held) {
  for (guint i = 0; i < gst_query_get_n_allocation_pools(query); ++i) {
    GstBufferPool* pool = nullptr;
    guint size = 0;
    guint least = 0;
    guint most = 0;
    gst_query_parse_nth_allocation_pool(query, i, &pool, &size, &least, &most);
    const ObjectRef<GstBufferPool> owned(pool);
    gst_query_set_nth_allocation_pool(query, i, pool, size, least + held,
                                      most == 0 ? 0 : most + held);
  }
}

/// Tensors that lie so are given to a backend without a copy, and frames are read fastest.
void askForAlignment(GstQuery* query) {
  GstAllocationParams params{};
  if (gst_query_get_n_allocation_params(query) == 0)
    gst_query_add_allocation_param(query, nullptr, &params);
  GstAllocator* allocator = nullptr;
  gst_query_parse_nth_allocation_param(query, 0, &allocator, &params);
  const ObjectRef<GstAllocator> owned(allocator);
  params.align |= kTensorAlignment - 1;
  params.padding = std::max<gsize>(params.padding, kTensorAlignment);
  gst_query_set_nth_allocation_param(query, 0, allocator, &params);
}

}  // namespace

void QueuedElement::setDepth(std::size_t usual, std::size_t most) {
  usualDepth_ = usual;
  mostDepth_ = most;
}

void QueuedElement::activateSource(bool active) {
  if (active) return startTask();
  queue_.beginFlush();
  gst_pad_stop_task(sourcePad());
  // The sink thread may be about to queue one more frame.
  GST_PAD_STREAM_LOCK(sinkPad());
  cancel();
  queue_.reset();
  queue_.beginFlush();
  GST_PAD_STREAM_UNLOCK(sinkPad());
}

void QueuedElement::startTask() {
  queue_.reset();
  gst_pad_start_task(
      sourcePad(), [](void* self) { static_cast<QueuedElement*>(self)->pushNext(); }, this,
      nullptr);
}

void QueuedElement::pushNext() {
  const std::shared_ptr<FrameQueue::Item> item = queue_.awaitFirst();
  if (!item) {
    gst_pad_pause_task(sourcePad());
    return;
  }
  std::optional<GstFlowReturn> flow;
  if (item->event) {
    gst_pad_push_event(sourcePad(), item->event.release());
  } else if (flows(queue_.flow())) {
    flow = guarded(gst(), GST_FLOW_ERROR, [&] {
      if (item->error) std::rethrow_exception(item->error);
      for (FrameQueue::Part& part : item->parts) part.attach(item->buffer, part.results);
      finishBuffer(item->buffer);
      return gst_pad_push(sourcePad(), item->buffer.release());
    });
  }
  queue_.finish(flow);
}

bool QueuedElement::drain() {
  hurry();
  return queue_.drain();
}

bool QueuedElement::sinkEvent(EventRef event) {
  switch (GST_EVENT_TYPE(event.get())) {
    case GST_EVENT_FLUSH_START: {
      const bool forwarded = gst_pad_push_event(sourcePad(), event.release());
      queue_.beginFlush();
      gst_pad_pause_task(sourcePad());
      return forwarded;
    }
    case GST_EVENT_FLUSH_STOP:
      return endFlush(std::move(event));
    case GST_EVENT_STREAM_START:
    case GST_EVENT_CAPS:
    case GST_EVENT_SEGMENT:
    case GST_EVENT_EOS:
      return pushAfterDraining(std::move(event));
    default:
      break;
  }
  if (!GST_EVENT_IS_SERIALIZED(event.get())) return FilterElement::sinkEvent(std::move(event));
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_GAP) finishRun();
  if (queue_.awaitRoom(mostDepth_ + kMaxQueuedEvents) == GST_FLOW_FLUSHING) return false;
  queue_.append(std::make_shared<FrameQueue::Item>(FrameQueue::Item{.event = std::move(event)}));
  return true;
}

bool QueuedElement::endFlush(EventRef event) {
  // Also for a flush that had no start.
  queue_.beginFlush();
  gst_pad_pause_task(sourcePad());
  cancel();
  const auto dropped = queue_.reset();
  const bool forwarded = gst_pad_push_event(sourcePad(), event.release());
  for (const auto& item : dropped) {
    // Tags outlast a flush, and are not sent again.
    if (item->event && GST_EVENT_IS_STICKY(item->event.get())) {
      gst_pad_store_sticky_event(sourcePad(), item->event.get());
    }
  }
  if (gst_pad_is_active(sourcePad())) startTask();
  return forwarded;
}

bool QueuedElement::pushAfterDraining(EventRef event) {
  finishRun();
  if (!drain()) return false;
  const GstFlowReturn flow = queue_.flow();
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS && flow == GST_FLOW_NOT_NEGOTIATED) {
    // Upstream has ended without hearing of it.
    GST_ELEMENT_FLOW_ERROR(gst(), flow);
  }
  queue_.resumeFlow();
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_CAPS) {
    const GstVideoInfo& info = stream().info();
    constexpr int kUsualRate = 30;
    frameDuration_ = info.fps_n > 0 ? gst_util_uint64_scale_int(GST_SECOND, info.fps_d, info.fps_n)
                                    : GST_SECOND / kUsualRate;
    gst_element_post_message(gst(), gst_message_new_latency(GST_OBJECT(gst())));
  }
  return gst_pad_push_event(sourcePad(), event.release());
}

bool QueuedElement::sinkQuery(GstQuery* query) {
  // Unlike buffers and events, queries also reach an element that has stopped.
  if (GST_QUERY_IS_SERIALIZED(query) && (!gst_pad_is_active(sinkPad()) || !drain())) return false;
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return FilterElement::sinkQuery(query);

  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  const bool tensors = isNamed(caps, kTensorCaps);
  const bool answered = tensors || FilterElement::sinkQuery(query);
  askForAlignment(query);
  GstVideoInfo info;
  if (!isNamed(caps, "video/x-raw") || !gst_video_info_from_caps(&info, caps)) return answered;
  if (gst_query_get_n_allocation_pools(query) == 0) {
    gst_query_add_allocation_pool(query, nullptr, static_cast<guint>(info.size), 0, 0);
  }
  addToPools(query, static_cast<guint>(usualDepth_));
  return true;
}

bool QueuedElement::sourceQuery(GstQuery* query) {
  if (!FilterElement::sourceQuery(query)) return false;
  if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
    gboolean live = FALSE;
    GstClockTime least = 0;
    GstClockTime most = 0;
    gst_query_parse_latency(query, &live, &least, &most);
    if (GST_CLOCK_TIME_IS_VALID(most)) most += mostDepth_ * frameDuration_;
    gst_query_set_latency(query, live, least + usualDepth_ * frameDuration_, most);
  }
  return true;
}

}  // namespace vidette
