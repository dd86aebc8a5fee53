#include "draw/overlay.hpp"

#include <deque>
#include <utility>

#include "draw/hidden_shapes.hpp"
#include "draw/layers.hpp"
#include "draw/secret_memory.hpp"
#include "gst/base/filter_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/metadata_filter.hpp"
#include "gst/support/spare_frames.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

class OverlayElement final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.flag("show-labels", "Draw each object's label next to its bounding box", labels_);
    properties.number("thickness", "Line width, in pixels (0: scaled to the frame size)",
                      thickness_, 0, 100);
    properties.number("font-size", "Text height, in pixels (0: scaled to the frame size)",
                      fontSize_, 0, 400);
    properties.list("blur", "Classes to blur, by name or id (comma-separated)", hiding.blur);
    properties.list("pixelate", "Classes to pixelate, by name or id (comma-separated)",
                    hiding.pixelate);
    properties.text("hide-area",
                    "Polygons to hide, separated by semicolons. Each is x,y,x,y,... in pixels, or "
                    "percentages like 50%",
                    areas_);
    properties.fraction(
        "blur-margin",
        "Extra margin to hide on each side of a bounding box, as a fraction of its size", margin_,
        HidingStyle{}.margin);
    properties.flag("draw", "Draw boxes and labels even when blur, pixelate or hide-area is set",
                    draw_);
    gpu().declare(properties);
  }

  void start() override {
    hiding.margin = margin_.value_or(HidingStyle{}.margin);
    fixed_ = {};
    if (givenAreas) return;
    hiding.areas.clear();
    for (const std::string_view area : split(areas_, ';')) {
      if (!trim(area).empty()) outlineOfArea(hiding.areas.emplace_back(area));
    }
  }

  void stop() override {
    FilterElement::stop();
    forget();
  }

  HidingStyle hiding;
  bool givenAreas = false;  ///< In `hiding`, in place of the property.

 protected:
  void process(BufferRef& buffer) override {
    Frame frame = take(std::move(buffer));
    buffer = paint(std::move(frame));
  }

  // While something is to be hidden, a frame that no detector saw waits for the next that one did.
  GstFlowReturn chain(BufferRef buffer) override {
    if (!hiding.hasClasses()) return FilterElement::chain(std::move(buffer));
    Frame frame = take(std::move(buffer));
    const std::vector<Secret> own = secretsIn(frame.scene, hiding);
    frame.secrets = memory_.update(own, frame.scene, frame.detected);
    const bool detected = frame.detected;
    for (std::size_t i = 0; detected && i < waiting_.size(); ++i)
      addLaterSecrets(waiting_[i].secrets, own);
    waiting_.push_back(std::move(frame));
    constexpr std::size_t kMaxWaiting = 64;
    if (!detected && waiting_.size() <= kMaxWaiting) return GST_FLOW_OK;
    return detected ? release(waiting_.size(), false) : release(1, true);
  }

  bool sinkEvent(EventRef event) override {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_FLUSH_STOP) forget();
    if (type == GST_EVENT_EOS || type == GST_EVENT_CAPS || type == GST_EVENT_SEGMENT ||
        type == GST_EVENT_STREAM_START || type == GST_EVENT_GAP)
      release(waiting_.size(), true);
    if (!hiding.empty()) event = withoutMetadata(std::move(event));
    return !event || FilterElement::sinkEvent(std::move(event));
  }

 private:
  struct Frame {
    BufferRef buffer;
    Scene scene;
    bool detected;
    std::vector<Secret> secrets{};
  };

  Frame take(BufferRef buffer) {
    Annotations annotations = read(buffer.get());
    Frame frame{nullptr, annotations.scene(),
                annotations.record().detected() || annotations.record().still};
    std::move(annotations).write(buffer);
    frame.buffer = std::move(buffer);
    return frame;
  }

  BufferRef paint(Frame frame) {
    const bool draws = (draw_ || hiding.empty()) && Overlay::hasAnythingToDraw(frame.scene);
    fixed_.addTo(frame.secrets, frame.scene, hiding);
    if (!hiding.empty()) {
      frame.buffer.reset(gst_buffer_make_writable(frame.buffer.release()));
      removeMetadata(frame.buffer.get());
    }
    // Mapping to write may copy the pixels.
    if (draws || !frame.secrets.empty()) {
      if (!isOnGl(stream().caps())) spares_.makePixelsOwn(frame.buffer.get());
      const auto pixels = stream().map(frame.buffer.get(), GST_MAP_READWRITE);
      ImageView image = pixels->view();
      image.orientation = frame.scene.orientation;
      // An enlargement is the picture once more, so it must go underneath.
      if (draws) drawEnlargement(image, std::exchange(frame.scene.enlargement, {}));
      hide(image, frame.secrets);
      if (draws)
        overlay_.draw(frame.scene, image,
                      {labels_, static_cast<int>(thickness_), static_cast<int>(fontSize_)});
      if (image.device != nullptr) image.device->finish();
    }
    return std::move(frame.buffer);
  }

  /// `blind` frames could show anything, so they are hidden whole.
  GstFlowReturn release(std::size_t count, bool blind) {
    GstFlowReturn flow = GST_FLOW_OK;
    for (; count > 0; --count) {
      Frame frame = std::move(waiting_.front());
      waiting_.pop_front();
      if (blind) frame.secrets = {{Rect::of(frame.scene.size).box(), hiding.prefersBlocks()}};
      if (flow == GST_FLOW_OK) flow = gst_pad_push(sourcePad(), paint(std::move(frame)).release());
    }
    return flow;
  }

  void forget() {
    waiting_.clear();
    memory_ = {};
  }

  bool labels_ = true;
  unsigned thickness_ = 0;
  unsigned fontSize_ = 0;
  std::optional<float> margin_;
  bool draw_ = false;
  std::string areas_;

  Overlay overlay_;
  SpareFrames spares_;
  SecretMemory memory_;
  FixedAreas fixed_;
  std::deque<Frame> waiting_;
};

}  // namespace

GType overlayType() {
  static const GType kType = registerType({
      .name = "vdtoverlay",
      .typeName = "VdtOverlay",
      .title = "Result overlay",
      .category = "Filter/Editor/Video",
      .description = "Draws boxes, labels and other results on the video, or blurs objects",
      .pads = FilterElement::pads(concat(kPixelCaps, "; ", kGlCaps).c_str()),
      .create = create<OverlayElement>,
  });
  return kType;
}

void useHiding(GstElement* overlay, const HidingStyle& hiding) {
  auto& element = dynamic_cast<OverlayElement&>(*Element::of(overlay));
  element.hiding = hiding;
  element.givenAreas = true;
}

}  // namespace vidette
