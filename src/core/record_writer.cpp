// The result record. share/record.schema.json describes it.

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/grids.hpp"
#include "core/record_precision.hpp"
#include "core/tensor.hpp"
#include "util/text.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

using Json = nlohmann::ordered_json;

/// When an ordered object grows, it copies all that is in it.
Json roomyObject() {
  constexpr std::size_t kUsualMembers = 16;
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(kUsualMembers);
  return json;
}

Json listOf(std::span<const float> values) {
  Json list = Json::array();
  for (const float value : values) list.push_back(shortestDecimal(value));
  return list;
}

template <typename Item>
void addClass(Json& json, const Item& item) {
  if (!item.stage.empty()) json["stage"] = item.stage;
  json["label"] = item.label;
  if (item.classId >= 0) json["class_id"] = item.classId;
  json["confidence"] = recordedFraction(item.confidence);
}

template <typename Item>
void addColorAndExtra(Json& json, const Item& item) {
  if (item.color) json["color"] = hexColor(*item.color);
  for (const auto& [key, value] : item.extra)
    std::visit([&, &name = key](const auto& held) { json["extra"][name] = held; }, value);
}

void addBox(Json& json, const Box& box, float angle) {
  json["x"] = recordedPixels(box.x);
  json["y"] = recordedPixels(box.y);
  json["width"] = recordedPixels(box.width);
  json["height"] = recordedPixels(box.height);
  if (recordedFraction(angle) != 0) json["angle"] = recordedFraction(angle);
}

template <typename T>
double areaOf(std::ptrdiff_t cells, const Grid<T>& grid) {
  return std::round(static_cast<double>(cells) *
                    std::abs(grid.right.x * grid.down.y - grid.right.y * grid.down.x));
}

class Writer {
 public:
  Writer(Size frame, bool bulk) : frame_(frame), bulk_(bulk) {}

  template <typename Item>
  Json list(const std::vector<Item>& items) const {
    Json json = Json::array();
    for (const Item& item : items) json.push_back(describe(item));
    return json;
  }

  template <typename Item>
  void addList(Json& json, const char* key, const std::vector<Item>& items) const {
    if (!items.empty()) json[key] = list(items);
  }

  /// What a frame and an object can both have.
  template <typename Holder>
  void addFindings(Json& json, const Holder& holder) const {
    if (!holder.text.empty()) {
      json["text"] = holder.text;
      json["text_confidence"] = recordedFraction(holder.textConfidence);
    }
    if (!holder.embedding.empty()) {
      json["embedding"]["size"] = holder.embedding.size();
      if (bulk_) json["embedding"]["values"] = listOf(holder.embedding);
    }
    if (!holder.segmentation.cells.empty()) json["segmentation"] = describe(holder.segmentation);
    if (!holder.depth.cells.empty()) json["depth"] = describe(holder.depth.cells);
  }

 private:
  void addRunLengths(Json& json, const Bitmap& bitmap) const {
    json["size"] = {frame_.height, frame_.width};
    json["counts"] = runLengths(bitmap, frame_);
  }

  static Json describe(const Classification& classification) {
    Json json;
    addClass(json, classification);
    addColorAndExtra(json, classification);
    return json;
  }

  static Json describe(const Keypoint& keypoint) {
    Json json;
    if (!keypoint.name.empty()) json["name"] = keypoint.name;
    json["x"] = recordedPixels(keypoint.position.x);
    json["y"] = recordedPixels(keypoint.position.y);
    json["confidence"] = recordedFraction(keypoint.confidence);
    if (keypoint.color) json["color"] = hexColor(*keypoint.color);
    return json;
  }

  static Json describe(const Link& link) { return {link.from, link.to}; }

  static Json describe(const Crop& crop) {
    Json json;
    json["stage"] = crop.stage;
    addBox(json, crop.box, crop.angle);
    return json;
  }

  static Json describe(const Event& event) {
    Json json;
    json["id"] = event.id;
    json["type"] = event.type;
    if (!event.name.empty()) json["name"] = event.name;
    if (!event.direction.empty()) json["direction"] = event.direction;
    if (event.trackingId) json["tracking_id"] = *event.trackingId;
    if (event.count) json["count"] = *event.count;
    addClass(json, event);
    json["start_ns"] = event.startNs;
    json["end_ns"] = event.endNs;
    if (!event.snapshot.empty()) json["snapshot"] = event.snapshot;
    if (!event.reason.empty()) json["reason"] = event.reason;
    if (!event.directionName.empty()) json["direction_name"] = event.directionName;
    if (!event.from.empty()) json["from"] = event.from;
    if (event.speedKmh) json["speed_kmh"] = roundTo(*event.speedKmh, 100);
    if (!event.clip.empty()) json["clip"] = event.clip;
    return json;
  }

  static Json describe(const ZoneState& zone) {
    Json json{{"name", zone.name}, {"in", zone.in}, {"out", zone.out}};
    if (zone.arrow.empty()) json["occupancy"] = zone.occupancy;
    return json;
  }

  Json describe(const SharedTensor& tensor) const {
    Json json;
    json["name"] = tensor->info.name;
    json["storage"] = tensor->memory ? "gpu" : "cpu";
    json["dtype"] = nameOf(tensor->info.type);
    json["shape"] = tensor->info.shape;
    if (bulk_) json["values"] = listOf(toFloats(*tensor));
    if (tensor->memory) json["device"] = tensor->memory->device();
    return json;
  }

  Json describe(const Segmentation& segmentation) const {
    std::vector<std::ptrdiff_t> cells(segmentation.classes.size());
    for (const std::uint16_t index : *segmentation.cells.values) {
      if (index < cells.size()) ++cells[index];
    }
    Json classes = Json::array();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] == 0) continue;
      Json& json = classes.emplace_back(describe(segmentation.classes[i]));
      json.erase("confidence");
      json["mask"]["area"] = areaOf(cells[i], segmentation.cells);
      if (bulk_) addRunLengths(json["mask"], classPixels(segmentation, i, frame_));
    }
    return {{"classes", classes}};
  }

  Json describe(const Grid<float>& depth) const {
    const auto [least, greatest] = std::ranges::minmax(*depth.values);
    Json json{{"columns", depth.size.width},
              {"rows", depth.size.height},
              {"min", shortestDecimal(least)},
              {"max", shortestDecimal(greatest)}};
    if (!bulk_) return json;
    json["origin"] = listOf(std::array{depth.origin.x, depth.origin.y});
    json["right"] = listOf(std::array{depth.right.x, depth.right.y});
    json["down"] = listOf(std::array{depth.down.x, depth.down.y});
    json["values"] = listOf(*depth.values);
    return json;
  }

  Json describe(const Object& object) const {
    Json json = roomyObject();
    if (object.id >= 0) json["id"] = object.id;
    addClass(json, object);
    addBox(json, object.box, object.angle);
    if (object.trackingId) json["tracking_id"] = *object.trackingId;
    if (object.predicted) json["predicted"] = true;
    if (object.stationary) json["stationary"] = true;
    if (!object.zones.empty()) json["zones"] = object.zones;
    addColorAndExtra(json, object);
    addList(json, "classifications", object.classifications);
    addList(json, "keypoints", object.keypoints);
    addList(json, "links", object.links);
    if (!object.mask.empty()) {
      json["mask"]["area"] =
          areaOf(std::ranges::count_if(*object.mask.values, [](float cell) { return cell > 0; }),
                 object.mask);
      if (bulk_) addRunLengths(json["mask"], maskPixels(object, frame_));
    }
    addFindings(json, object);
    addList(json, "tensors", object.tensors);
    addList(json, "crops", object.crops);
    addList(json, "objects", object.objects);
    if (object.speedKmh) json["speed_kmh"] = roundTo(*object.speedKmh, 100);
    if (object.firstBox && object.trackingId) {
      json["first"]["pts_ns"] = object.trackedSinceNs;
      addBox(json["first"], *object.firstBox, 0);
    }
    return json;
  }

  Size frame_;
  bool bulk_;
};

}  // namespace

std::string toJson(const Scene& scene, const RecordOptions& options) {
  if (scene.orientation != Orientation::Upright) return toJson(upright(scene), options);
  const Writer writer(scene.size, options.bulk);
  Json json = roomyObject();
  json["schema"] = 1;
  json["source"] = scene.source;
  json["generation"] = scene.generation;
  json["sequence"] = scene.sequence;
  if (scene.ptsNs) json["pts_ns"] = *scene.ptsNs;
  if (scene.utcNs) json["utc"] = WallTime::utc(*scene.utcNs).after(0);
  if (scene.durationNs) {
    json["duration_ns"] = *scene.durationNs;
  } else {
    json["width"] = scene.size.width;
    json["height"] = scene.size.height;
  }
  json["inferred"] = scene.inferred;
  json["background"] = scene.background;
  json["objects"] = writer.list(scene.objects);
  json["classifications"] = writer.list(scene.classifications);
  json["tensors"] = writer.list(scene.tensors);
  writer.addFindings(json, scene);
  writer.addList(json, "zones", scene.zones);
  writer.addList(json, "events", scene.events);
  if (!scene.custom.empty()) {
    Json custom = Json::parse(scene.custom, nullptr, false);
    json["custom"] = custom.is_discarded() ? Json(scene.custom) : std::move(custom);
  }
  for (const std::uint64_t id : scene.hiddenTracks) {
    if (std::ranges::count(scene.objects, id, &Object::trackingId) == 0)
      json["hidden_tracks"].push_back(id);
  }
  // File names need not be UTF-8, but JSON must be.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace vidette
