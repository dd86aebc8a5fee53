#include "analytics/tracker.hpp"
#include "gst/elements/elements.hpp"
#include "gst/support/filter_element.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {
namespace {

class Track final : public FilterElement {
 public:
  void start() override { tracker_ = {}; }

 protected:
  void process(BufferRef& buffer) override {
    Annotations annotations = read(buffer.get());
    // Other detectors do not say when they skip a frame, so theirs all count as seen.
    tracker_.update(annotations.scene(),
                    annotations.scene().inferred || !annotations.record().offeredToModel);
    std::move(annotations).write(buffer);
  }

 private:
  Tracker tracker_;
};

}  // namespace

GType trackType() {
  static const GType kType = registerType({
      .name = "vdttrack",
      .typeName = "VdtTrack",
      .title = "Object tracker",
      .category = "Filter/Analyzer/Video",
      .description = "Gives objects identities, and carries them over frames without inference",
      .pads = FilterElement::pads(kAnyVideoCaps),
      .create = create<Track>,
  });
  return kType;
}

}  // namespace vidette
