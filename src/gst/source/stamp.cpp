#include "gst/base/filter_element.hpp"
#include "gst/meta/sound_meta.hpp"
#include "gst/source/source.hpp"
#include "gst/support/media_samples.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {
namespace {

/// Gives each buffer its identity.
class Stamp final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.text("source-id", "", source_);
    properties.flag("counts-undecoded",
                    "Use buffer offsets to count the frames that were not decoded", counts_);
  }

 protected:
  void process(BufferRef& buffer) override {
    if (stream().sound()) return setSoundRecord(buffer, {source_});
    const unsigned skipped =
        counts_ ? static_cast<unsigned>(buffer->offset_end - buffer->offset - 1) : 0;
    stream().skip(skipped);
    Annotations annotations = read(buffer.get());
    annotations.record().undecodedBefore = skipped;
    annotations.record().motionless =
        counts_ && GST_BUFFER_FLAG_IS_SET(buffer.get(), kAfterStillFlag);
    annotations.scene().source = source_;
    std::move(annotations).write(buffer);
  }

 private:
  std::string source_;
  bool counts_ = false;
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
