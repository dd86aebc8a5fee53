// Home Assistant's MQTT discovery: a retained description and a retained state for each entity.

#include <nlohmann/json.hpp>

#include "outputs/sink.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

struct Entity {
  const char* platform;
  std::string key;  ///< Unique in its source. It holds no user's text.
  std::string name;
  std::string state;
  const char* kind;  ///< A binary sensor's device class, or a sensor's state class.

  bool operator==(const Entity&) const = default;
};

std::string onOrOff(bool on) {
  return on ? "ON" : "OFF";
}

std::string keyFor(const std::string& name, const char* suffix) {
  return concat(sha256Of(name).substr(0, 10), "_", suffix);
}

class HomeAssistantSink final : public Sink {
 public:
  explicit HomeAssistantSink(const SinkContext& context) : context_(context) {}

  void write(const SinkItem& item) override {
    const Scene& scene = item.scene;
    nowNs_ = scene.ptsNs.value_or(0);
    for (const Event& event : scene.events) {
      if (event.type == "rule") firings_[event.name] = {firings_[event.name].count + 1, nowNs_};
    }
    if (item.isSound()) return;
    shapes_ = scene.zones;
    // Home Assistant stores every change, so a count that flickers is sampled.
    if (scene.events.empty() && std::abs(nowNs_ - toldNs_) < kSecondNs && !told_.empty()) return;
    toldNs_ = nowNs_;
    objects_ = std::ranges::count_if(scene.objects,
                                     [](const Object& own) { return own.trackingId.has_value(); });
    tell(true);
  }

  void gap(const Scene& /*news*/) override { tell(false); }
  void close() override { tell(false); }

 private:
  struct Firings {
    std::uint64_t count = 0;
    std::int64_t lastNs = 0;
  };

  std::vector<Entity> entities(bool online) {
    constexpr std::int64_t kOnForNs = 10 * kSecondNs;
    std::vector<Entity> all{{"binary_sensor", "online", "Camera", onOrOff(online), "connectivity"}};
    const auto sensor = [&](const std::string& key, const std::string& name, std::uint64_t value,
                            bool total) {
      all.push_back(
          {"sensor", key, name, std::to_string(value), total ? "total_increasing" : "measurement"});
    };
    const auto stateOf = [&](const Zone& zone) {
      const auto found = std::ranges::find(shapes_, zone.name, &ZoneState::name);
      return found != shapes_.end() ? *found : ZoneState{};
    };
    sensor("objects", "Objects", objects_, false);
    for (const Zone& line : context_.site.lines) {
      const bool named = !line.directions.empty();
      sensor(keyFor(line.name, "in"), line.name + " " + (named ? line.directions[0] : "in"),
             stateOf(line).in, true);
      sensor(keyFor(line.name, "out"), line.name + " " + (named ? line.directions[1] : "out"),
             stateOf(line).out, true);
    }
    for (const Zone& zone : context_.site.zones) {
      const ZoneState state = stateOf(zone);
      sensor(keyFor(zone.name, "occupancy"), zone.name + " occupancy", state.occupancy, false);
      sensor(keyFor(zone.name, "entries"), zone.name + " entries", state.in, true);
      all.push_back({"binary_sensor", keyFor(zone.name, "occupied"), zone.name + " occupied",
                     onOrOff(state.occupancy > 0), "occupancy"});
    }
    for (const Rule& rule : context_.site.rules) {
      const Firings& own = firings_[rule.name];
      all.push_back({"binary_sensor", keyFor(rule.name, "rule"), rule.name,
                     onOrOff(online && own.count > 0 && nowNs_ - own.lastNs < kOnForNs), "motion"});
      sensor(keyFor(rule.name, "firings"), rule.name + " firings", own.count, true);
    }
    return all;
  }

  void tell(bool online) {
    std::vector<Entity> now = entities(online);
    if (now == told_) return;
    told_ = std::move(now);
    for (BrokerPublisher* publisher : context_.lease->ofOutputs) {
      if (!publisher->address().discovery.empty())
        publisher->retain(context_.input.id, messagesFor(*publisher));
    }
  }

  std::map<std::string, std::string> messagesFor(BrokerPublisher& publisher) const {
    using Json = nlohmann::ordered_json;
    const std::string& source = context_.input.id;
    const std::string device =
        "vidette_" + sha256Of(publisher.address().topic + "\n" + source).substr(0, 12);
    // Apart from the records, so that those who subscribe to all of those get nothing else.
    const std::string states = concat(publisher.address().discovery, "/vidette/", device, "/");
    std::map<std::string, std::string> messages;
    for (const Entity& entity : told_) {
      Json availability = Json::array({{{"topic", statusTopicOf(publisher.address())},
                                        {"value_template", "{{ value_json.status }}"}}});
      if (entity.key != "online")
        availability.push_back({{"topic", states + "online"},
                                {"payload_available", "ON"},
                                {"payload_not_available", "OFF"}});
      const Json config{
          {"name", entity.name},
          {"unique_id", device + "_" + entity.key},
          {"state_topic", states + entity.key},
          {entity.platform == std::string_view("sensor") ? "state_class" : "device_class",
           entity.kind},
          {"availability", availability},
          {"availability_mode", "all"},
          {"device",
           {{"identifiers", Json::array({device})}, {"name", source}, {"manufacturer", "Vidette"}}},
          {"origin", {{"name", "Vidette"}, {"sw_version", VIDETTE_VERSION}}}};
      messages[concat(publisher.address().discovery, "/", entity.platform, "/", device, "/",
                      entity.key, "/config")] =
          config.dump(-1, ' ', false, Json::error_handler_t::replace);
      messages[states + entity.key] = entity.state;
    }
    return messages;
  }

  const SinkContext& context_;
  std::vector<ZoneState> shapes_;
  std::map<std::string, Firings> firings_;
  std::uint64_t objects_ = 0;
  std::int64_t nowNs_ = 0;
  std::int64_t toldNs_ = 0;
  std::vector<Entity> told_;
};

}  // namespace

std::unique_ptr<Sink> openHomeAssistant(SinkContext& context) {
  const auto discovers = [](const BrokerPublisher* own) {
    return !own->address().discovery.empty();
  };
  return std::ranges::any_of(context.lease->ofOutputs, discovers) && !context.input.still
             ? std::make_unique<HomeAssistantSink>(context)
             : nullptr;
}

}  // namespace vidette
