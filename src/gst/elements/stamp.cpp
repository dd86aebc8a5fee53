#include "gst/elements/elements.hpp"
#include "gst/meta/sound_meta.hpp"
#include "gst/support/filter_element.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {
namespace {

/// Gives each buffer its identity.
class Stamp final : public FilterElement {
 public:
  void declare(Properties& properties) override { properties.text("source-id", "", source_); }

 protected:
  void process(BufferRef& buffer) override {
    if (stream().sound()) return setSoundRecord(buffer, {source_});
    Annotations annotations = read(buffer.get());
    annotations.scene().source = source_;
    std::move(annotations).write(buffer);
  }

 private:
  std::string source_;
};

}  // namespace

GType stampType() {
  static const GType kType = registerType({
      .name = "vdtstamp",
      .typeName = "VdtStamp",
      .title = "Frame identity",
      .category = "Filter",
      .description = "Part of vdtsource",
      .pads = FilterElement::pads(kAnyRawCaps),
      .create = create<Stamp>,
  });
  return kType;
}

}  // namespace vidette
