#include <utility>

#include "analytics/schedule.hpp"
#include "analytics/site.hpp"
#include "core/jpeg.hpp"
#include "core/objects.hpp"
#include "outputs/brokers/alert.hpp"
#include "outputs/sink.hpp"
#include "preprocess/rgb_copy.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

std::string smallJpegOf(const Image& picture) {
  for (int side = 1280;; side /= 2) {
    const Image small = shrunkTo(picture.picture(), {side, side});
    std::string jpeg = encodeJpeg(small.rgb, small.size);
    if (jpeg.size() <= Alert::kMaxPictureBytes) return jpeg;
  }
}

std::string linkTo(const Alert& alert, std::string link, ClipLength clip) {
  const std::int64_t timeNs = alert.utcNs.value_or(alert.event.endNs);
  const auto time = [&](double seconds) {
    return std::to_string((timeNs + nsOf(seconds)) / kMillisecondNs);
  };
  for (const auto& [mark, value] :
       {std::pair<std::string_view, std::string>("{source}", alert.source),
        {"{event}", alert.event.id},
        {"{from}", time(-clip.beforeSeconds)},
        {"{to}", time(clip.afterSeconds)}}) {
    for (std::size_t at = 0; (at = link.find(mark)) != std::string::npos;)
      link.replace(at, mark.size(), percentEscaped(value));
  }
  return link;
}

/// The objects and the shapes that an event is about, under its caption.
Scene marksFor(const Alert& alert, const Rule& rule, const Scene& scene) {
  const Event& event = alert.event;
  Scene marks{.text = (event.name.empty() ? event.type : event.name) + "  " + alert.clock};
  std::ranges::copy_if(scene.objects, std::back_inserter(marks.objects), [&](const Object& own) {
    if (event.trackingId || !own.trackingId)
      return own.trackingId && own.trackingId == event.trackingId;
    return suits(own, rule.classes) &&
           (rule.zone.empty() || std::ranges::count(own.zones, rule.zone) > 0);
  });
  std::ranges::copy_if(scene.zones, std::back_inserter(marks.zones), [&](const ZoneState& own) {
    return own.name == alert.place || own.name == rule.zone;
  });
  return marks;
}

/// For each firing of a rule: its picture, its clip and its messages.
class AlertSink final : public Sink {
 public:
  explicit AlertSink(SinkContext& context) : context_(context) {
    double seconds = 0;
    for (const Rule& rule : context.site.rules)
      seconds = std::max(seconds, clipLengthOf(rule).value_or(ClipLength{0, 0}).beforeSeconds);
    if (context.clips != nullptr) context.clips->keep(seconds);
  }

  void write(const SinkItem& item) override { take(item.scene, item.frame); }

  void gap(const Scene& news) override {
    Scene scene = news;
    take(scene, nullptr);
  }

 private:
  void take(Scene& scene, const MapFrame& frame) {
    const std::vector<Rule>& rules = context_.site.rules;
    std::set<BrokerPublisher*> wantRecord;
    for (Event& event : scene.events) {
      const auto rule = std::ranges::find(rules, event.name, &Rule::name);
      const bool fired = event.type == "rule" && rule != rules.end();
      const bool ofHealth = event.type == "online" || event.type == "offline";
      const bool wasOffline = offline_;
      if (ofHealth) offline_ = event.type == "offline";
      if (!fired && !(ofHealth ? offline_ != wasOffline : rules.empty() && isNews(event, scene)))
        continue;
      std::set<BrokerPublisher*> receivers;
      for (BrokerPublisher* own : context_.lease->ofOutputs) {
        if (!own->takesRecords()) receivers.insert(own);
      }
      for (std::size_t i = 0; fired && i < rule->publish.size(); ++i) {
        BrokerPublisher* own = context_.lease->ofRules.at(rule->publish[i]);
        (own->takesRecords() ? wantRecord : receivers).insert(own);
      }
      if (fired || !receivers.empty())
        raise(event, fired ? *rule : Rule{}, scene, ofHealth ? nullptr : frame, receivers);
    }
    for (BrokerPublisher* own : wantRecord) {
      if (std::ranges::count(context_.lease->ofOutputs, own) == 0) own->publish(scene);
    }
  }

  void raise(Event& event, const Rule& rule, const Scene& scene, const MapFrame& frame,
             const std::set<BrokerPublisher*>& receivers) {
    Alert alert = Alert::of(event, scene, context_.input.settings->start,
                            rule.when.empty() ? TimeZone() : Schedule(rule.when.front()).zone());
    const bool fired = !rule.name.empty();
    if (fired) alert.place = rule.line.empty() ? rule.zone : rule.line;
    const bool saves = fired && !context_.outputs.snapshots.empty();
    // The message goes out even if the disk is full.
    withoutFailing([&] {
      if (!frame || (!saves && receivers.empty())) return;
      const Image picture = context_.pictures.ofFrame(marksFor(alert, rule, scene), frame);
      if (!receivers.empty()) alert.jpeg = smallJpegOf(picture);
      if (saves) event.snapshot = context_.pictures.save(picture, "event_" + event.id);
    });
    const std::optional<ClipLength> clip = clipLengthOf(rule);
    withoutFailing([&] {
      if (fired && clip && context_.clips != nullptr)
        event.clip =
            context_.clips->cut(context_.input.clipStart + "event_" + event.id, scene, *clip);
    });
    alert.event = event;
    if (clip && event.type != "offline") alert.link = linkTo(alert, context_.outputs.link, *clip);
    for (BrokerPublisher* own : receivers) own->publish(alert);
  }

  void withoutFailing(const std::function<void()>& body) const {
    try {
      body();
    } catch (const std::runtime_error& error) {
      context_.report(error.what());
    }
  }

  SinkContext& context_;
  bool offline_ = false;
};

}  // namespace

std::unique_ptr<Sink> openAlerts(SinkContext& context) {
  const bool wanted = !context.lease->publishers.empty() || context.clips != nullptr ||
                      !context.outputs.snapshots.empty();
  return wanted ? std::make_unique<AlertSink>(context) : nullptr;
}

}  // namespace vidette
