#include "gst/live/sound_guard.hpp"

#include "gst/support/graph.hpp"

namespace vidette {
namespace {

constexpr const char* kSoundMark = "vidette-sound";

}  // namespace

GstElement* SoundGuard::addBefore(GstElement* pipeline, const std::vector<GstElement*>& branch) {
  static const GType kType =
      registerType({.name = "vdtsoundguard",
                    .typeName = "VdtSoundGuard",
                    .title = "Sound guard",
                    .category = "Generic",
                    .description = "Part of vdtsource",
                    .pads = {{"sink", GST_PAD_SINK, "ANY"}, {"src", GST_PAD_SRC, "ANY"}},
                    .create = create<SoundGuard>});
  GstElement* guard = addElement(pipeline, kType);
  dynamic_cast<SoundGuard&>(*Element::of(guard)).end_ = padOf(branch.back(), "sink");
  g_object_set_data(G_OBJECT(guard), kSoundMark, guard);
  for (GstElement* element : branch) g_object_set_data(G_OBJECT(element), kSoundMark, guard);
  link({guard, branch.front()});
  return guard;
}

bool SoundGuard::covers(GstMessage* message) {
  for (ObjectRef<GstObject> object = hold(GST_MESSAGE_SRC(message)); object;
       object.reset(gst_object_get_parent(object.get()))) {
    if (g_object_get_data(G_OBJECT(object.get()), kSoundMark) != nullptr) return true;
  }
  return false;
}

void SoundGuard::construct() {
  out_ = addPad("src", {});
  addPad("sink", {.chain = [this](BufferRef buffer) { return pass(std::move(buffer)); },
                  .event = [this](EventRef event) { return pass(std::move(event)); }});
}

GstFlowReturn SoundGuard::pass(BufferRef buffer) {
  if (failed_) return GST_FLOW_OK;
  const GstFlowReturn flow = gst_pad_push(out_, buffer.release());
  if (flow >= GST_FLOW_EOS && flow != GST_FLOW_NOT_LINKED) return flow;
  failed_ = true;
  GST_ELEMENT_FLOW_ERROR(gst(), flow);
  return GST_FLOW_OK;
}

bool SoundGuard::pass(EventRef event) {
  // A pipeline ends only when all of its sinks have.
  if (failed_ && GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) {
    gst_pad_send_event(end_.get(), event.release());
  } else {
    gst_pad_push_event(out_, event.release());
  }
  return true;
}

}  // namespace vidette
