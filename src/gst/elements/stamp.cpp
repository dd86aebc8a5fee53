#include "gst/elements/decode_skipper.hpp"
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

  std::shared_ptr<DecodeSkipper> skipper;

 protected:
  void process(BufferRef& buffer) override {
    if (stream().sound()) return setSoundRecord(buffer, {source_});
    const unsigned skipped = skipper ? skipper->takeSkippedBefore(GST_BUFFER_PTS(buffer.get())) : 0;
    stream().skip(skipped);
    Annotations annotations = read(buffer.get());
    annotations.record().undecodedBefore = skipped;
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

void useSkipper(GstElement* stamp, std::shared_ptr<DecodeSkipper> skipper) {
  dynamic_cast<Stamp&>(*Element::of(stamp)).skipper = std::move(skipper);
}

}  // namespace vidette
