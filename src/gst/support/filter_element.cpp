#include "gst/support/filter_element.hpp"

namespace vidette {
namespace {

FilterElement& ownerOf(GstPad* pad) {
  return *static_cast<FilterElement*>(gst_pad_get_element_private(pad));
}

}  // namespace

std::vector<PadInfo> FilterElement::pads(const char* caps) {
  return {{"sink", GST_PAD_SINK, caps}, {"src", GST_PAD_SRC, caps}};
}

void FilterElement::construct() {
  sinkPad_ = gst_pad_new_from_template(padTemplate("sink"), "sink");
  sourcePad_ = gst_pad_new_from_template(padTemplate("src"), "src");
  gst_pad_set_chain_function_full(
      sinkPad_,
      [](GstPad* pad, GstObject* parent, GstBuffer* buffer) {
        return guarded(GST_ELEMENT(parent), GST_FLOW_ERROR,
                       [&] { return ownerOf(pad).chain(BufferRef(buffer)); });
      },
      nullptr, nullptr);
  gst_pad_set_event_function_full(
      sinkPad_,
      [](GstPad* pad, GstObject* parent, GstEvent* raw) -> gboolean {
        return guarded(GST_ELEMENT(parent), false, [&] {
          EventRef event(raw);
          if (GST_EVENT_IS_SERIALIZED(raw)) ownerOf(pad).stream_.observe(raw);
          return ownerOf(pad).sinkEvent(std::move(event));
        });
      },
      nullptr, nullptr);
  gst_pad_set_activatemode_function_full(
      sourcePad_,
      [](GstPad* pad, GstObject* parent, GstPadMode mode, gboolean active) -> gboolean {
        return mode == GST_PAD_MODE_PUSH &&
               guarded(GST_ELEMENT(parent), [&] { ownerOf(pad).activateSource(active); });
      },
      nullptr, nullptr);
  for (GstPad* own : {sinkPad_, sourcePad_}) {
    gst_pad_set_element_private(own, this);
    gst_pad_set_query_function_full(
        own,
        [](GstPad* pad, GstObject* parent, GstQuery* query) -> gboolean {
          return guarded(GST_ELEMENT(parent), false, [&] {
            return GST_PAD_IS_SRC(pad) ? ownerOf(pad).sourceQuery(query)
                                       : ownerOf(pad).sinkQuery(query);
          });
        },
        nullptr, nullptr);
    GST_PAD_SET_PROXY_CAPS(own);
    GST_PAD_SET_PROXY_ALLOCATION(own);
    gst_element_add_pad(gst(), own);
  }
}

void FilterElement::stop() {
  stream_ = {};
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
