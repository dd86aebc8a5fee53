#include "gst/support/pads.hpp"

#include "gst/support/barrier.hpp"

namespace vidette {
namespace {

const PadHandlers& handlersOf(GstPad* pad) {
  return *static_cast<PadHandlers*>(gst_pad_get_element_private(pad));
}

GstFlowReturn onBuffer(GstPad* pad, GstObject* parent, GstBuffer* buffer) {
  return guarded(GST_ELEMENT(parent), GST_FLOW_ERROR,
                 [&] { return handlersOf(pad).chain(BufferRef(buffer)); });
}

gboolean onEvent(GstPad* pad, GstObject* parent, GstEvent* event) {
  return guarded(GST_ELEMENT(parent), false,
                 [&] { return handlersOf(pad).event(EventRef(event)); });
}

gboolean onQuery(GstPad* pad, GstObject* parent, GstQuery* query) {
  return guarded(GST_ELEMENT(parent), false, [&] { return handlersOf(pad).query(query); });
}

gboolean onActivate(GstPad* pad, GstObject* parent, GstPadMode mode, gboolean active) {
  // A pad that is being added has no parent yet.
  if (parent == nullptr) return mode == GST_PAD_MODE_PUSH;
  return mode == GST_PAD_MODE_PUSH &&
         guarded(GST_ELEMENT(parent), [&] { handlersOf(pad).activate(active); });
}

}  // namespace

void setHandlers(GstPad* pad, PadHandlers handlers) {
  auto* kept = new PadHandlers(std::move(handlers));
  gst_pad_set_element_private(pad, kept);
  g_object_set_data_full(G_OBJECT(pad), "vidette-handlers", kept,
                         [](void* data) { delete static_cast<PadHandlers*>(data); });
  if (kept->chain) gst_pad_set_chain_function_full(pad, onBuffer, nullptr, nullptr);
  if (kept->event) gst_pad_set_event_function_full(pad, onEvent, nullptr, nullptr);
  if (kept->query) gst_pad_set_query_function_full(pad, onQuery, nullptr, nullptr);
  if (kept->activate) gst_pad_set_activatemode_function_full(pad, onActivate, nullptr, nullptr);
}

std::optional<unsigned> padIndex(GstElement* element, const std::string& prefix, const char* name,
                                 unsigned limit) {
  const std::string wanted = orEmpty(name);
  const bool any = wanted.empty() || wanted.ends_with("%u");
  for (unsigned index = 0; index < limit; ++index) {
    const std::string own = prefix + std::to_string(index);
    if ((any || own == wanted) && !padOf(element, own.c_str())) return index;
  }
  return std::nullopt;
}

bool answerCaps(GstQuery* query, GstCaps* caps) {
  GstCaps* asked = nullptr;
  if (GST_QUERY_TYPE(query) == GST_QUERY_ACCEPT_CAPS) {
    gst_query_parse_accept_caps(query, &asked);
    gst_query_set_accept_caps_result(query, gst_caps_can_intersect(asked, caps));
    return true;
  }
  if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS) return false;
  gst_query_parse_caps(query, &asked);
  const CapsRef result(asked != nullptr
                           ? gst_caps_intersect_full(asked, caps, GST_CAPS_INTERSECT_FIRST)
                           : gst_caps_ref(caps));
  gst_query_set_caps_result(query, result.get());
  return true;
}

CapsRef parseCaps(const std::string& description) {
  return CapsRef(gst_caps_from_string(description.c_str()));
}

std::string textOf(const GstCaps* caps) {
  return OwnedString(gst_caps_to_string(caps)).get();
}

bool isNamed(const GstCaps* caps, const char* name) {
  return caps != nullptr && gst_caps_get_size(caps) > 0 &&
         gst_structure_has_name(gst_caps_get_structure(caps, 0), name);
}

GstCaps* capsIn(GstEvent* event) {
  GstCaps* caps = nullptr;
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) gst_event_parse_caps(event, &caps);
  return caps;
}

bool isUpstreamLive(GstPad* sink) {
  const QueryRef query(gst_query_new_latency());
  gboolean live = FALSE;
  if (gst_pad_peer_query(sink, query.get()))
    gst_query_parse_latency(query.get(), &live, nullptr, nullptr);
  return live != FALSE;
}

}  // namespace vidette
