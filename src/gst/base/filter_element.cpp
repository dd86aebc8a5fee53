#include "gst/base/filter_element.hpp"

namespace vidette {

std::vector<PadInfo> FilterElement::pads(const char* caps) {
  return {{"sink", GST_PAD_SINK, caps}, {"src", GST_PAD_SRC, caps}};
}

void FilterElement::construct() {
  sinkPad_ = addPad("sink", {.chain = [this](BufferRef buffer) { return chain(std::move(buffer)); },
                             .event =
                                 [this](EventRef event) {
                                   if (GST_EVENT_IS_SERIALIZED(event.get()))
                                     stream_.observe(event.get());
                                   return sinkEvent(std::move(event));
                                 },
                             .query = [this](GstQuery* query) { return sinkQuery(query); }});
  sourcePad_ = addPad("src", {.query = [this](GstQuery* query) { return sourceQuery(query); },
                              .activate = [this](bool active) { activateSource(active); }});
  for (GstPad* own : {sinkPad_, sourcePad_}) {
    GST_PAD_SET_PROXY_CAPS(own);
    GST_PAD_SET_PROXY_ALLOCATION(own);
  }
}

void FilterElement::stop() {
  stream_ = StreamState(&gpu_);
  gpu_.close();
}

GstFlowReturn FilterElement::chain(BufferRef buffer) {
  {
    const StepClock::Scope timed(clock_);
    process(buffer);
  }
  return gst_pad_push(sourcePad_, buffer.release());
}

bool FilterElement::sinkEvent(EventRef event) {
  return gst_pad_event_default(sinkPad_, GST_OBJECT(gst()), event.release());
}

bool FilterElement::sinkQuery(GstQuery* query) {
  const bool answered = gst_pad_query_default(sinkPad_, GST_OBJECT(gst()), query);
  // Results are in a buffer's stored pixels, so upstream must really crop, not just say where.
  guint index = 0;
  while (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION &&
         gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, &index)) {
    gst_query_remove_nth_allocation_meta(query, index);
  }
  return answered;
}

bool FilterElement::sourceQuery(GstQuery* query) {
  return gst_pad_query_default(sourcePad_, GST_OBJECT(gst()), query);
}

}  // namespace vidette
