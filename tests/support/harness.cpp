#include "support/harness.hpp"

#include "gst/support/graph.hpp"
#include "util/fail.hpp"

namespace vidette::test {

std::string rgbCaps(Size size) {
  return concat("video/x-raw,format=RGB,framerate=25/1,pixel-aspect-ratio=1/1,width=", size.width,
                ",height=", size.height);
}

BufferRef redFrame(Size size, const Rect& red, int index) {
  RgbPicture picture(size);
  picture.paint(red, {255, 0, 0});
  BufferRef buffer(gst_buffer_new_memdup(picture.bytes.data(), picture.bytes.size()));
  GST_BUFFER_PTS(buffer.get()) = index * kFrameTime;
  GST_BUFFER_DURATION(buffer.get()) = kFrameTime;
  return buffer;
}

Rect redRectFor(int index) {
  return {4 * (index % 20), 40, 40, 60};
}

Scene sceneOn(const BufferRef& buffer) {
  const std::optional<Scene> scene = sceneOf(buffer.get());
  EXPECT_TRUE(scene.has_value());
  return scene.value_or(Scene{});
}

std::string inferWith(const std::string& model, const std::string& properties) {
  return concat("vdtinfer name=infer overload=wait model=\"", tinyModel(model), "\" ", properties);
}

std::string writeClip(const TempFolder& folder, const std::string& name, int frames) {
  Harness harness(
      "vdtencode b-frames=2 key-int-max=10 ! matroskamux ! filesink async=false location=\"" +
      folder / name + "\"");
  harness.pushFrames(0, frames);
  harness.finish();
  return folder / name;
}

Harness::Harness(const std::string& description, const std::string& caps)
    : harness_(gst_harness_new_empty()), bus_(gst_bus_new()) {
  GError* error = nullptr;
  // Caps at the end need an element after them.
  const bool open = description.find("filesink") == std::string::npos;
  GstElement* parsed = gst_parse_bin_from_description(
      (description + (open ? " ! identity" : "")).c_str(), TRUE, &error);
  if (error != nullptr) fail(error->message);
  const ElementRef bin = hold(parsed);
  static GstStaticPadTemplate input =
      GST_STATIC_PAD_TEMPLATE("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  static GstStaticPadTemplate output =
      GST_STATIC_PAD_TEMPLATE("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS_ANY);
  gst_element_set_bus(bin.get(), bus_.get());
  const auto ifPresent = [&](const char* name) { return padOf(bin.get(), name) ? name : nullptr; };
  gst_harness_add_element_full(harness_, bin.get(), &input, ifPresent("sink"), &output,
                               ifPresent("src"));
  if (harness_->srcpad != nullptr) {
    gst_harness_set_live(harness_, FALSE);
    gst_harness_set_src_caps_str(harness_, caps.c_str());
  } else {
    gst_harness_play(harness_);
  }
}

Harness::~Harness() {
  gst_bus_set_flushing(bus_.get(), TRUE);  // Messages hold the elements that posted them.
  gst_harness_teardown(harness_);
}

GstFlowReturn Harness::push(BufferRef buffer) {
  return gst_harness_push(harness_, buffer.release());
}

void Harness::pushFrames(int first, int count) {
  for (int i = first; i < first + count; ++i) {
    ASSERT_EQ(push(redFrame({128, 128}, redRectFor(i), i)), GST_FLOW_OK) << messages();
  }
}

bool Harness::push(GstEvent* event) {
  return gst_harness_push_event(harness_, event);
}

void Harness::flush() {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  push(gst_event_new_flush_start());
  push(gst_event_new_flush_stop(TRUE));
  push(gst_event_new_segment(&segment));
}

std::vector<BufferRef> Harness::collect() {
  std::vector<BufferRef> buffers;
  while (GstBuffer* buffer = gst_harness_try_pull(harness_)) buffers.emplace_back(buffer);
  return buffers;
}

std::vector<BufferRef> Harness::finish() {
  if (harness_->srcpad != nullptr) push(gst_event_new_eos());
  if (harness_->sinkpad == nullptr) {
    EXPECT_TRUE(
        MessageRef(gst_bus_timed_pop_filtered(bus_.get(), 60 * GST_SECOND, GST_MESSAGE_EOS)));
    return {};
  }
  for (;;) {
    const EventRef event(gst_harness_pull_event(harness_));
    if (!event) fail("no EOS came out. ", messages());
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_EOS) return collect();
  }
}

std::string Harness::messages(GstMessageType type) {
  std::string texts;
  while (const MessageRef message{gst_bus_pop_filtered(bus_.get(), type)})
    texts += textOf(message.get()) + "\n";
  return texts;
}

}  // namespace vidette::test
