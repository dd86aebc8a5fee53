#include "gst/base/convert_element.hpp"

namespace vidette {

void ConvertElement::stop() {
  FilterElement::stop();
  flush();
  caps_.reset();
  waiting_.clear();
}

GstFlowReturn ConvertElement::push(BufferRef buffer, GstCaps* caps) {
  if (!caps_ || !gst_caps_is_equal(caps_.get(), caps)) {
    caps_ = share(caps);
    gst_pad_push_event(sourcePad(), gst_event_new_caps(caps));
  }
  pushWaitingEvents();
  return gst_pad_push(sourcePad(), buffer.release());
}

void ConvertElement::pushGap(GstBuffer* input) {
  if (!GST_BUFFER_PTS_IS_VALID(input) || !caps_) return;
  gst_pad_push_event(sourcePad(),
                     gst_event_new_gap(GST_BUFFER_PTS(input), GST_BUFFER_DURATION(input)));
}

void ConvertElement::pushWaitingEvents() {
  for (EventRef& event : waiting_) gst_pad_push_event(sourcePad(), event.release());
  waiting_.clear();
}

CapsRef ConvertElement::sinkCaps() const {
  return CapsRef(gst_pad_get_pad_template_caps(sinkPad()));
}

bool ConvertElement::sinkEvent(EventRef event) {
  const GstEventType type = GST_EVENT_TYPE(event.get());
  if (type == GST_EVENT_FLUSH_STOP) flush();
  if (type == GST_EVENT_CAPS || type == GST_EVENT_SEGMENT || type == GST_EVENT_EOS) finishRun();
  if (type == GST_EVENT_CAPS || (type == GST_EVENT_GAP && !caps_)) return true;
  if (type == GST_EVENT_EOS) {
    pushWaitingEvents();
  } else if (!caps_ && type > GST_EVENT_CAPS && GST_EVENT_IS_STICKY(event.get())) {
    std::erase_if(waiting_, [&](const EventRef& old) { return GST_EVENT_TYPE(old.get()) == type; });
    waiting_.push_back(std::move(event));
    return true;
  }
  return gst_pad_push_event(sourcePad(), event.release());
}

bool ConvertElement::sinkQuery(GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION) {
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    return true;
  }
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS || GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS)
    return answerCaps(query, sinkCaps().get());
  return FilterElement::sinkQuery(query);
}

bool ConvertElement::sourceQuery(GstQuery* query) {
  CapsRef caps(gst_pad_get_current_caps(sourcePad()));
  if (!caps) caps.reset(gst_pad_get_pad_template_caps(sourcePad()));
  return answerCaps(query, caps.get()) || FilterElement::sourceQuery(query);
}

void copyTimes(GstBuffer* from, GstBuffer* to) {
  GST_BUFFER_PTS(to) = GST_BUFFER_PTS(from);
  GST_BUFFER_DURATION(to) = GST_BUFFER_DURATION(from);
}

}  // namespace vidette
