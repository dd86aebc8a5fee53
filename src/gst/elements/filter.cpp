#include "core/objects.hpp"
#include "gst/base/filter_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {
namespace {

class Select final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.list(
        "classes", "Keep only objects of these classes, by name or id (comma-separated)", classes_);
    properties.integer("filter-class", "A class id to keep, in addition to 'classes' (-1: none)",
                       classId_, -1, G_MAXINT);
    properties.fraction("confidence-threshold", "Minimum confidence of an object, from 0 to 1",
                        confidence_, 0);
    properties.number("min-size", "Minimum width and height of a bounding box, in pixels",
                      leastSize_, 0, 16384);
    properties.flag(
        "reset-enable",
        "Restore the objects that upstream vdtfilter elements removed, before filtering", reset_);
    properties.makeLastLive(5);
  }

  void start() override {
    wanted_ = classes_;
    if (classId_ >= 0) wanted_.push_back(std::to_string(classId_));
  }

 protected:
  void process(BufferRef& buffer) override {
    applyChanges([this](const auto& /*names*/) { start(); });
    Annotations annotations = read(buffer.get());
    Scene& scene = annotations.scene();
    std::vector<Object> all = std::move(scene.objects);
    if (reset_) {
      std::ranges::move(scene.setAside, std::back_inserter(all));
      std::ranges::stable_sort(all, {}, &Object::id);
      scene.setAside.clear();
    }
    scene.objects.clear();
    for (Object& object : all) {
      const bool kept = suits(object) && object.confidence >= confidence_.value_or(0);
      (kept ? scene.objects : scene.setAside).push_back(std::move(object));
    }
    std::erase_if(scene.candidates, [&](const Object& object) { return !suits(object); });
    std::move(annotations).write(buffer);
  }

 private:
  /// By its own class, or by what was found in it.
  bool hasClass(const Object& object) const {
    return isOneOf(object, wanted_) ||
           std::ranges::any_of(object.classifications,
                               [&](const auto& found) { return isOneOf(found, wanted_); }) ||
           std::ranges::any_of(object.objects,
                               [&](const Object& child) { return hasClass(child); });
  }

  bool suits(const Object& object) const {
    return std::min(object.box.width, object.box.height) >= static_cast<float>(leastSize_) &&
           (wanted_.empty() || hasClass(object));
  }

  std::vector<std::string> classes_;
  int classId_ = -1;
  std::optional<float> confidence_;
  unsigned leastSize_ = 0;
  bool reset_ = false;
  std::vector<std::string> wanted_;
};

}  // namespace

GType filterType() {
  static const GType kType = registerType({
      .name = "vdtfilter",
      .typeName = "VdtFilter",
      .title = "Object filter",
      .category = "Filter/Analyzer/Video",
      .description = "Filters detected objects by class, confidence and size",
      .pads = FilterElement::pads(kAnyVideoCaps),
      .create = create<Select>,
  });
  return kType;
}

}  // namespace vidette
