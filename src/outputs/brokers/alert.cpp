#include "outputs/brokers/alert.hpp"

#include <format>
#include <nlohmann/json.hpp>

#include "core/record_precision.hpp"
#include "core/timeline.hpp"
#include "util/fail.hpp"

namespace vidette {

Alert Alert::of(const Event& event, const Scene& scene, const std::optional<WallTime>& start,
                const TimeZone& zone) {
  Alert alert{.event = event, .source = scene.source, .utcNs = scene.utcNs};
  const std::int64_t timeNs = std::max<std::int64_t>(scene.ptsNs.value_or(0), 0);
  if (!alert.utcNs && start) alert.utcNs = start->utcNs(zone) + timeNs;
  const std::int64_t seconds = timeNs / kSecondNs;
  alert.clock = alert.utcNs ? zone.format(*alert.utcNs)
                            : std::format("{}:{:02}:{:02} into the video", seconds / 3600,
                                          seconds / 60 % 60, seconds % 60);
  if (event.type != "rule") alert.place = event.name;
  return alert;
}

std::string Alert::title() const {
  if (event.type == "online" || event.type == "offline") return concat(source, " is ", event.type);
  return concat(event.type == "rule" ? event.name : event.type, " at ", source);
}

std::string Alert::text() const {
  std::string what =
      event.count ? concat(event.label.empty() ? "objects" : event.label, " \u00D7 ", *event.count)
                  : event.label;
  if (!event.direction.empty()) {
    what += concat(" crossed ", place, " (",
                   event.directionName.empty() ? event.direction : event.directionName, ")");
  } else if (!place.empty()) {
    what += " in " + place;
  }
  if (event.speedKmh) what += concat(" at ", std::lround(*event.speedKmh), " km/h");
  what += event.reason;
  return what.empty() ? clock : concat(what, ", ", clock);
}

std::string Alert::json() const {
  nlohmann::ordered_json json{{"schema", 1}, {"event_id", event.id}, {"type", event.type}};
  for (const auto& [key, value] : {std::pair("name", event.name),
                                   {"source", source},
                                   {"place", place},
                                   {"utc", utcNs ? WallTime::utc(*utcNs).after(0) : ""},
                                   {"title", title()},
                                   {"text", text()},
                                   {"label", event.label},
                                   {"direction", event.direction},
                                   {"direction_name", event.directionName},
                                   {"reason", event.reason},
                                   {"snapshot", event.snapshot},
                                   {"clip", event.clip},
                                   {"link", link}}) {
    if (!value.empty()) json[key] = value;
  }
  json["pts_ns"] = event.endNs;
  json["confidence"] = recordedFraction(event.confidence);
  if (event.trackingId) json["tracking_id"] = *event.trackingId;
  if (event.count) json["count"] = *event.count;
  if (event.speedKmh) json["speed_kmh"] = roundTo(*event.speedKmh, 100);
  if (!jpeg.empty()) json["picture"] = base64Of(jpeg);
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool isNews(const Event& event, const Scene& scene) {
  if (event.type == "online") return scene.generation > 0;
  return event.type != "occupancy" && event.type != "leave" && event.type != "word";
}

}  // namespace vidette
