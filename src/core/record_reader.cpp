#include "core/record_reader.hpp"

#include <charconv>
#include <climits>
#include <cmath>

#include "util/wall_time.hpp"

namespace vidette {
namespace {

constexpr double kFar = 1e6;
constexpr double kMaxNs = 9e18;

template <typename Read>
auto listFrom(const JsonValue& json, Read read) {
  std::vector<decltype(read(json))> items;
  for (const JsonValue& item : json ? json.items() : std::vector<JsonValue>{})
    items.push_back(read(item));
  return items;
}

std::string textFrom(const JsonValue& json) {
  return json ? json.string() : "";
}

std::int64_t wholeFrom(const JsonValue& json, double least = 0) {
  if (json) json.between(least, kMaxNs);
  return json ? json.whole() : 0;
}

std::optional<float> speedFrom(const JsonValue& json) {
  return json ? std::optional(json.between(0, kFar)) : std::nullopt;
}

std::optional<std::uint32_t> colorFrom(const JsonValue& json) {
  if (!json) return std::nullopt;
  const std::string text = json.string();
  std::uint32_t color = 0;
  const char* end = text.data() + text.size();
  if (!text.starts_with("0x") || std::from_chars(text.data() + 2, end, color, 16).ptr != end)
    json.refuse("a colour like 0x00FF00FF");
  return color;
}

template <typename Item>
Item classFrom(const JsonValue& json) {
  Item item;
  item.stage = textFrom(json["stage"]);
  item.label = json["label"].string();
  item.classId = json["class_id"] ? json["class_id"].integer(0, INT_MAX) : -1;
  item.confidence = json["confidence"].between(0, 1);
  if constexpr (!std::is_same_v<Item, Event>) {
    item.color = colorFrom(json["color"]);
    item.extra = extraFrom(json["extra"]);
  }
  return item;
}

Box boxFrom(const JsonValue& json) {
  return {json["x"].between(-kFar, kFar), json["y"].between(-kFar, kFar),
          json["width"].between(0, kFar), json["height"].between(0, kFar)};
}

float angleFrom(const JsonValue& json) {
  return json["angle"] ? json["angle"].between(-kFar, kFar) : 0;
}

Keypoint keypointFrom(const JsonValue& json) {
  return {textFrom(json["name"]),
          {json["x"].between(-kFar, kFar), json["y"].between(-kFar, kFar)},
          json["confidence"].between(0, 1),
          colorFrom(json["color"])};
}

Event eventFrom(const JsonValue& json) {
  auto event = classFrom<Event>(json);
  event.id = json["id"].string();
  event.type = json["type"].string();
  event.startNs = wholeFrom(json["start_ns"], -kMaxNs);
  event.endNs = wholeFrom(json["end_ns"], -kMaxNs);
  event.name = textFrom(json["name"]);
  event.direction = textFrom(json["direction"]);
  event.snapshot = textFrom(json["snapshot"]);
  if (json["tracking_id"]) event.trackingId = wholeFrom(json["tracking_id"]);
  if (json["count"]) event.count = wholeFrom(json["count"]);
  event.reason = textFrom(json["reason"]);
  event.directionName = textFrom(json["direction_name"]);
  event.from = textFrom(json["from"]);
  event.speedKmh = speedFrom(json["speed_kmh"]);
  event.clip = textFrom(json["clip"]);
  return event;
}

Object objectFrom(const JsonValue& json);

template <typename Holder>
void readFindings(const JsonValue& json, Holder& holder) {
  holder.objects = listFrom(json["objects"], objectFrom);
  holder.classifications = listFrom(json["classifications"], classFrom<Classification>);
  holder.text = textFrom(json["text"]);
  if (json["text_confidence"]) holder.textConfidence = json["text_confidence"].between(0, 1);
}

Object objectFrom(const JsonValue& json) {
  auto object = classFrom<Object>(json);
  object.id = json["id"] ? json["id"].integer(0, INT_MAX / 2) : -1;
  object.box = boxFrom(json);
  object.angle = angleFrom(json);
  if (json["tracking_id"]) object.trackingId = wholeFrom(json["tracking_id"]);
  object.predicted = json["predicted"] && json["predicted"].boolean();
  object.stationary = json["stationary"] && json["stationary"].boolean();
  object.zones = listFrom(json["zones"], textFrom);
  object.keypoints = listFrom(json["keypoints"], keypointFrom);
  object.links = listFrom(json["links"], [&](const JsonValue& link) {
    link.numbers(2);
    const int last = static_cast<int>(object.keypoints.size()) - 1;
    return Link{link.items()[0].integer(0, last), link.items()[1].integer(0, last)};
  });
  object.crops = listFrom(json["crops"], [](const JsonValue& crop) {
    return Crop{textFrom(crop["stage"]), boxFrom(crop), angleFrom(crop)};
  });
  object.speedKmh = speedFrom(json["speed_kmh"]);
  if (const JsonValue first = json["first"]) {
    object.firstBox = boxFrom(first);
    object.trackedSinceNs = wholeFrom(first["pts_ns"], -kMaxNs / 2);
  }
  readFindings(json, object);
  return object;
}

}  // namespace

Extra extraFrom(const JsonValue& json) {
  Extra extra;
  for (const std::string& key : json ? json.keys() : std::vector<std::string>{}) {
    const JsonValue value = json[key];
    if (value.isString()) {
      extra[key] = value.string();
    } else if (value.isNumber() && value.dump().find_first_of(".eE") == std::string::npos) {
      extra[key] = wholeFrom(value, -kMaxNs);
    } else if (value.isNumber()) {
      extra[key] = value.number();
    } else if (value) {
      extra[key] = value.boolean();
    }
  }
  return extra;
}

Scene readRecord(std::string_view line) {
  const JsonValue json = JsonValue::parse(line, "a result record");
  json["schema"].integer(1, 1);
  constexpr int kMaxSide = 16384;
  Scene scene;
  scene.source = textFrom(json["source"]);
  scene.generation = wholeFrom(json["generation"]);
  scene.sequence = wholeFrom(json["sequence"]);
  if (json["pts_ns"]) scene.ptsNs = wholeFrom(json["pts_ns"], -kMaxNs / 2);
  if (json["duration_ns"]) scene.durationNs = wholeFrom(json["duration_ns"]);
  if (json["width"])
    scene.size = {json["width"].integer(0, kMaxSide), json["height"].integer(0, kMaxSide)};
  scene.inferred = !json["inferred"] || json["inferred"].boolean();
  scene.background = json["background"] && json["background"].boolean();
  if (json["utc"]) scene.utcNs = WallTime(json["utc"].string()).utcNs();
  scene.hiddenTracks = listFrom(json["hidden_tracks"], [](const JsonValue& id) {
    return static_cast<std::uint64_t>(wholeFrom(id));
  });
  scene.events = listFrom(json["events"], eventFrom);
  if (json["custom"]) scene.custom = json["custom"].dump();
  readFindings(json, scene);
  return scene;
}

}  // namespace vidette
