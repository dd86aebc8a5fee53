#include "draw/overlay.hpp"

#include "gst/elements/elements.hpp"
#include "gst/support/filter_element.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {
namespace {

class OverlayElement final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.flag("show-labels", "Write each object's name beside its box", labels_);
    properties.number("thickness", "Of lines, in pixels (0: by the picture's size)", thickness_, 0,
                      100);
    properties.number("font-size", "In pixels (0: by the picture's size)", fontSize_, 0, 400);
  }

 protected:
  void process(BufferRef& buffer) override {
    Annotations annotations = read(buffer.get());
    const Scene scene = annotations.scene();
    std::move(annotations).write(buffer);
    if (!Overlay::hasAnythingToDraw(scene)) return;  // Mapping to write may copy the pixels.
    const VideoFrame frame(buffer.get(), stream().info(), scene.orientation, GST_MAP_READWRITE);
    overlay_.draw(scene, frame.view(),
                  {labels_, static_cast<int>(thickness_), static_cast<int>(fontSize_)});
  }

 private:
  bool labels_ = true;
  unsigned thickness_ = 0;
  unsigned fontSize_ = 0;
  Overlay overlay_;
};

}  // namespace

GType overlayType() {
  static const GType kType = registerType({
      .name = "vdtoverlay",
      .typeName = "VdtOverlay",
      .title = "Result overlay",
      .category = "Filter/Editor/Video",
      .description = "Draws results on the video's own planes",
      .pads = FilterElement::pads(kPixelCaps),
      .create = create<OverlayElement>,
  });
  return kType;
}

}  // namespace vidette
