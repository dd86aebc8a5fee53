// The result record. share/record.schema.json describes it.

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "vidette/scene.hpp"

namespace vidette {
namespace {

using Json = nlohmann::ordered_json;

double roundTo(float value, double steps) {
  return std::isfinite(value) ? std::round(value * steps) / steps + 0.0 : 0.0;  // + 0.0 undoes -0.
}

double pixels(float value) {
  return roundTo(value, 100);
}

double fraction(float value) {
  return roundTo(value, 10000);
}

template <typename Item>
void addClass(Json& json, const Item& item) {
  if (!item.stage.empty()) json["stage"] = item.stage;
  json["label"] = item.label;
  if (item.classId >= 0) json["class_id"] = item.classId;
  json["confidence"] = fraction(item.confidence);
}

Json describe(const std::vector<Classification>& classifications) {
  Json list = Json::array();
  for (const Classification& classification : classifications) {
    addClass(list.emplace_back(), classification);
  }
  return list;
}

Json describe(const std::vector<Keypoint>& keypoints) {
  Json list = Json::array();
  for (const Keypoint& keypoint : keypoints) {
    Json& json = list.emplace_back();
    if (!keypoint.name.empty()) json["name"] = keypoint.name;
    json["x"] = pixels(keypoint.position.x);
    json["y"] = pixels(keypoint.position.y);
    json["confidence"] = fraction(keypoint.confidence);
  }
  return list;
}

Json describe(const std::vector<Object>& objects) {
  Json list = Json::array();
  for (const Object& object : objects) {
    Json& json = list.emplace_back();
    if (object.id >= 0) json["id"] = object.id;
    addClass(json, object);
    json["x"] = pixels(object.box.x);
    json["y"] = pixels(object.box.y);
    json["width"] = pixels(object.box.width);
    json["height"] = pixels(object.box.height);
    if (object.angle != 0) json["angle"] = fraction(object.angle);
    if (object.trackingId) json["tracking_id"] = *object.trackingId;
    if (object.predicted) json["predicted"] = true;
    if (object.color) json["color"] = hexColor(*object.color);
    if (!object.classifications.empty()) json["classifications"] = describe(object.classifications);
    if (!object.keypoints.empty()) json["keypoints"] = describe(object.keypoints);
    if (!object.objects.empty()) json["objects"] = describe(object.objects);
  }
  return list;
}

}  // namespace

std::string toJson(const Scene& scene) {
  if (scene.orientation != Orientation::Upright) return toJson(upright(scene));
  Json json;
  json["schema"] = 1;
  json["source"] = scene.source;
  json["generation"] = scene.generation;
  json["sequence"] = scene.sequence;
  if (scene.ptsNs) json["pts_ns"] = *scene.ptsNs;
  json["width"] = scene.size.width;
  json["height"] = scene.size.height;
  json["inferred"] = scene.inferred;
  json["background"] = false;
  json["objects"] = describe(scene.objects);
  json["classifications"] = describe(scene.classifications);
  json["tensors"] = Json::array();
  // File names need not be UTF-8, but JSON must be.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace vidette
