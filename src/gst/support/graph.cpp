#include "gst/support/graph.hpp"

#include <gst/video/video.h>

#include "gst/support/barrier.hpp"
#include "util/fail.hpp"

namespace vidette {

GstElement* addElement(GstElement* bin, GstElement* element, const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    const GParamSpec* spec =
        g_object_class_find_property(G_OBJECT_GET_CLASS(element), setting.name);
    // Text is set as it is: the parser would take quotes and backslashes in a path for syntax.
    if (spec != nullptr && spec->value_type == G_TYPE_STRING) {
      g_object_set(element, setting.name, setting.value.c_str(), nullptr);
    } else {
      gst_util_set_object_arg(G_OBJECT(element), setting.name, setting.value.c_str());
    }
  }
  gst_bin_add(GST_BIN(bin), element);
  return element;
}

bool hasProperty(GstElement* element, const char* name) {
  return g_object_class_find_property(G_OBJECT_GET_CLASS(element), name) != nullptr;
}

void startElements(const std::vector<GstElement*>& elements) {
  for (auto element = elements.rbegin(); element != elements.rend(); ++element)
    gst_element_sync_state_with_parent(*element);
}

bool hasElement(const char* factory) {
  return ObjectRef<GstElementFactory>(gst_element_factory_find(factory)) != nullptr;
}

GstElement* addElement(GstElement* bin, const char* factory, const std::vector<Setting>& settings) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr) {
    fail("the GStreamer element ", factory,
         " is not installed. 'vidette doctor' names the package that provides it.");
  }
  return addElement(bin, element, settings);
}

GstElement* addElement(GstElement* bin, GType type, const std::vector<Setting>& settings) {
  return addElement(bin, GST_ELEMENT(g_object_new(type, nullptr)), settings);
}

void link(const std::vector<GstElement*>& elements) {
  for (std::size_t i = 1; i < elements.size(); ++i) {
    if (!gst_element_link(elements[i - 1], elements[i])) {
      fail("cannot link ", GST_ELEMENT_NAME(elements[i - 1]), " to ",
           GST_ELEMENT_NAME(elements[i]));
    }
  }
}

void link(GstPad* from, GstPad* to) {
  const GstPadLinkReturn result = gst_pad_link(from, to);
  if (result != GST_PAD_LINK_OK) {
    fail("cannot link ", GST_PAD_NAME(from), " to ", GST_OBJECT_NAME(GST_PAD_PARENT(to)), ": ",
         gst_pad_link_get_name(result));
  }
}

GstElement* addUnsyncedSink(GstElement* pipeline) {
  return addElement(pipeline, "fakesink", {{"async", "false"}, {"enable-last-sample", "false"}});
}

void addDiscardingSink(GstElement* pipeline, GstElement* upstream) {
  GstElement* sink = addUnsyncedSink(pipeline);
  link({upstream, sink});
  acceptPaddedFrames(sink);
}

void acceptPaddedFrames(GstElement* sink) {
  // Unless the sink takes padded planes, the decoder copies every frame into tight ones.
  addProbe(sink, padOf(sink, "sink").get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
           [](GstPadProbeInfo* info) {
             GstQuery* query = gst_pad_probe_info_get_query(info);
             if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
             gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
             return GST_PAD_PROBE_HANDLED;
           });
}

std::string playToEnd(GstElement* pipeline, GstClockTime patience) {
  const StopAtEnd stopping(pipeline);
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  const MessageRef end(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), patience,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
  if (!end) return "it did not end in time";
  return GST_MESSAGE_TYPE(end.get()) == GST_MESSAGE_ERROR ? textOf(end.get()) : "";
}

void removeChildren(GstElement* bin) {
  while (const GList* children = GST_BIN_CHILDREN(bin)) {
    auto* child = GST_ELEMENT(children->data);
    gst_element_set_state(child, GST_STATE_NULL);
    gst_bin_remove(GST_BIN(bin), child);
  }
}

GstPad* addGhostPad(GstElement* bin, GstPadTemplate* padTemplate) {
  GstPad* pad = gst_ghost_pad_new_no_target_from_template(padTemplate->name_template, padTemplate);
  gst_element_add_pad(bin, pad);
  return pad;
}

void setGhostTarget(GstPad* ghost, GstElement* element) {
  const PadRef target = padOf(element, GST_PAD_IS_SRC(ghost) ? "src" : "sink");
  gst_ghost_pad_set_target(GST_GHOST_PAD(ghost), target.get());
}

void addProbe(GstElement* owner, GstPad* pad, unsigned types,
              std::function<GstPadProbeReturn(GstPadProbeInfo*)> probe) {
  struct Closure {
    GstElement* owner;
    std::function<GstPadProbeReturn(GstPadProbeInfo*)> probe;
  };
  gst_pad_add_probe(
      pad, static_cast<GstPadProbeType>(types),
      [](GstPad* /*pad*/, GstPadProbeInfo* info, void* data) {
        const auto& closure = *static_cast<Closure*>(data);
        return guarded(closure.owner, GST_PAD_PROBE_DROP, [&] { return closure.probe(info); });
      },
      new Closure{owner, std::move(probe)}, [](void* data) { delete static_cast<Closure*>(data); });
}

void onBuffers(GstElement* owner, GstPad* pad, std::function<void(GstBuffer*)> handle) {
  addProbe(owner, pad, GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_BUFFER_LIST,
           [handle = std::move(handle)](GstPadProbeInfo* info) {
             if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0) {
               handle(gst_pad_probe_info_get_buffer(info));
             } else {
               GstBufferList* list = gst_pad_probe_info_get_buffer_list(info);
               for (guint i = 0; i < gst_buffer_list_length(list); ++i)
                 handle(gst_buffer_list_get(list, i));
             }
             return GST_PAD_PROBE_OK;
           });
}

void onCaps(GstElement* owner, GstPad* pad, std::function<void(GstCaps*)> handle) {
  addProbe(owner, pad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
           [handle = std::move(handle)](GstPadProbeInfo* info) {
             GstEvent* event = gst_pad_probe_info_get_event(info);
             if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
               GstCaps* caps = nullptr;
               gst_event_parse_caps(event, &caps);
               handle(caps);
             }
             return GST_PAD_PROBE_OK;
           });
}

std::string textOf(GstMessage* message) {
  GError* error = nullptr;
  char* details = nullptr;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    gst_message_parse_error(message, &error, &details);
  } else {
    gst_message_parse_warning(message, &error, &details);
  }
  const Owned<GError, g_error_free> ownedError(error);
  const OwnedString ownedDetails(details);
  // GStreamer's own texts are often generic, with the cause on the last line of the details.
  std::string cause = orEmpty(details);
  const std::size_t lineStart = cause.rfind('\n');
  cause = lineStart == std::string::npos ? "" : cause.substr(lineStart + 1);
  return error->message + (cause.empty() ? "" : " (" + cause + ")");
}

}  // namespace vidette
