#include "analytics/tracker.hpp"
#include "gst/base/filter_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {
namespace {

class Track final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.choice("tracking-type",
                      "short-term values output predicted boxes for objects that were not detected "
                      "in a frame, and zero-term values do not. All use the same tracker",
                      type_, "VdtTrackingType",
                      {{"short-term-imageless",
                        "Output predicted boxes for objects that were not detected in a frame"},
                       {"short-term", "Same as short-term-imageless"},
                       {"zero-term-imageless", "Output only detected boxes"},
                       {"zero-term", "Same as zero-term-imageless"}});
  }

  void start() override { tracker_ = {}; }

 protected:
  void process(BufferRef& buffer) override {
    Annotations annotations = read(buffer.get());
    Scene& scene = annotations.scene();
    if (annotations.record().motionless) tracker_.halt();
    tracker_.update(scene, annotations.record().detected());
    annotations.record().tracked = true;
    if (type_ >= Type::ZeroTermImageless) {
      std::erase_if(scene.objects, [&](const Object& object) {
        if (object.predicted && object.trackingId) scene.hiddenTracks.push_back(*object.trackingId);
        return object.predicted;
      });
    }
    std::move(annotations).write(buffer);
  }

 private:
  enum class Type : std::uint8_t { ShortTermImageless, ShortTerm, ZeroTermImageless, ZeroTerm };

  Type type_ = Type::ShortTermImageless;
  Tracker tracker_;
};

}  // namespace

GType trackType() {
  static const GType kType = registerType({
      .name = "vdttrack",
      .typeName = "VdtTrack",
      .title = "Object tracker",
      .category = "Filter/Analyzer/Video",
      .description =
          "Assigns track ids to objects, and predicts their boxes on frames without inference",
      .pads = FilterElement::pads(kAnyVideoCaps),
      .create = create<Track>,
  });
  return kType;
}

}  // namespace vidette
