#include <mutex>

#include "analytics/recount.hpp"
#include "analytics/site.hpp"
#include "analytics/site_reader.hpp"
#include "gst/base/filter_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/events.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

class Zones final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.text("lines",
                    "Counting lines, separated by semicolons. Each is NAME=x1,y1,x2,y2 in pixels "
                    "or percentages, like gate=50%,0,50%,100%",
                    lines_);
    properties.text("zones",
                    "Polygon zones, separated by semicolons. Each is NAME=x,y,x,y,x,y,... in "
                    "pixels or percentages, like door=0,0,20%,0,20%,100%",
                    zones_);
    properties.list(
        "classes",
        "Classes that lines and zones apply to, by name or id (comma-separated; default: all)",
        classes_);
    properties.choice(
        "anchor", "Point of a bounding box that is tested against lines and zones", anchor_,
        "VdtAnchor",
        {{"center", "The centre of the box"}, {"foot", "The middle of the box's bottom edge"}});
    properties.text("config",
                    "YAML file, or inline YAML in braces, with any of the job file keys lines, "
                    "zones, rules, stationary, ignore and ground",
                    config_);
    properties.makeLastLive(5);
    properties.text("start-time",
                    "Date and time of a file's first frame, like 2026-03-01T08:00:00Z, for rules "
                    "with a schedule",
                    startTime_);
  }

  void start() override {
    watch_ = std::make_unique<SiteWatch>(
        wholeSite(), startTime_.empty() ? std::nullopt : std::optional(WallTime(startTime_)));
    tracked_ = false;
    untrackedFrames_ = 0;
  }

  /// In addition to the properties. Any thread may call it, at any time.
  void give(const Site& site) {
    const std::scoped_lock lock(mutex_);
    given_ = site;
    givenAnew_ = true;
  }

 protected:
  void process(BufferRef& buffer) override {
    applyChanges([this](const auto& /*names*/) { watch_->change(wholeSite()); });
    if (givenAnew_) watch_->change(wholeSite());
    watched_ = watched_ || !isEmpty(watch_->site());
    if (!watched_) return;
    Annotations annotations = read(buffer.get());
    Scene& scene = annotations.scene();
    if (needsTracks(watch_->site()) && std::exchange(annotations.record().stored, false))
      forgetSite(scene);
    noteTracking(annotations.record());
    const std::size_t earlier = scene.events.size();
    watch_->update(scene, annotations.record().detected(), tracked_);
    for (std::size_t i = earlier; i < scene.events.size(); ++i)
      postEvent(gst(), scene.events[i], scene);
    for (const std::string& doubt : watch_->takeDoubts()) postWarning(gst(), doubt);
    std::move(annotations).write(buffer);
  }

 private:
  enum class Anchor : std::uint8_t { Center, Foot };

  Site wholeSite() {
    std::unique_lock lock(mutex_);
    givenAnew_ = false;
    Site site = combined(given_, {zonesIn(lines_), zonesIn(zones_)});
    lock.unlock();
    if (!config_.empty()) {
      const bool isText = trim(config_).starts_with('{');
      SiteReader reader;
      YamlValue::parse(isText ? config_ : readTextFile(config_, "zones file", YamlValue::kMaxBytes),
                       isText ? "config" : config_)
          .read(reader.fields());
      site = combined(site, reader.finish(site));
    }
    return site;
  }

  std::vector<Zone> zonesIn(const std::string& text) const {
    std::vector<Zone> zones;
    for (const std::string_view one : split(text, ';')) {
      if (trim(one).empty()) continue;
      const std::size_t equals = one.rfind('=');
      if (equals == std::string_view::npos)
        fail<UsageError>("found '", excerpt(one), "'; expected NAME=x,y,x,y");
      zones.push_back({std::string(trim(one.substr(0, equals))),
                       std::string(one.substr(equals + 1)), classes_, anchor_ == Anchor::Foot});
    }
    return zones;
  }

  void noteTracking(const SceneRecord& record) {
    // Another tracker shows itself only by its first id.
    constexpr unsigned kPatience = 5;
    const std::vector<Object>& objects = record.scene.objects;
    tracked_ = tracked_ || record.tracked || std::ranges::any_of(objects, [](const Object& object) {
                 return object.trackingId.has_value();
               });
    if (!tracked_ && !objects.empty() && needsTracks(watch_->site()) &&
        ++untrackedFrames_ == kPatience)
      postWarning(gst(),
                  "the objects have no tracking ids, so lines, zones and rules produce no events. "
                  "Put vdttrack before vdtzones.");
  }

  std::string lines_;
  std::string zones_;
  std::vector<std::string> classes_;
  Anchor anchor_ = Anchor::Center;
  std::string config_;
  std::string startTime_;

  std::mutex mutex_;  ///< Guards the next.
  Site given_;
  std::atomic<bool> givenAnew_ = false;

  bool watched_ = false;  ///< A site that has been emptied still has events to give.
  std::unique_ptr<SiteWatch> watch_;
  bool tracked_ = false;
  std::uint64_t untrackedFrames_ = 0;
};

}  // namespace

GType zonesType() {
  static const GType kType = registerType({
      .name = "vdtzones",
      .typeName = "VdtZones",
      .title = "Lines, zones and rules",
      .category = "Filter/Analyzer/Video",
      .description =
          "Emits events when tracked objects cross lines, enter or leave zones, or trigger rules",
      .pads = FilterElement::pads(kAnyVideoCaps),
      .create = create<Zones>,
  });
  return kType;
}

void useSite(GstElement* zones, const Site& site) {
  dynamic_cast<Zones&>(*Element::of(zones)).give(site);
}

}  // namespace vidette
