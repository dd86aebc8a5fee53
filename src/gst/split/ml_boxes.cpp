#include "gst/split/ml_boxes.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "core/record_reader.hpp"
#include "gst/support/handles.hpp"
#include "util/fail.hpp"
#include "vidette/module.hpp"

struct GstMLFrame {
  std::vector<vidette::HeldTensor> tensors;
  std::atomic<int> references = 1;
};

namespace vidette {
namespace {

struct Results : GstMLResults {
  EntryKind kind{};
  std::vector<JsonValue> appended{};
  std::string error{};
  std::atomic<int> references = 1;
};

template <typename T>
std::span<const T> itemsOf(const GArray* array) {
  if (array == nullptr || array->len == 0) return {};
  if (g_array_get_element_size(const_cast<GArray*>(array)) != sizeof(T))
    fail("an array in a result has elements of the wrong size");
  return {reinterpret_cast<const T*>(array->data), array->len};
}

template <typename Entry, GArray* Entry::*... Arrays>
GArray* newEntries() {
  GArray* entries = g_array_new(FALSE, TRUE, sizeof(Entry));
  g_array_set_clear_func(entries, [](void* data) {
    Entry& entry = *static_cast<Entry*>(data);
    ((entry.*Arrays != nullptr ? g_array_unref(entry.*Arrays) : void()), ...);
    if (entry.xtraparams != nullptr) gst_structure_free(entry.xtraparams);
  });
  return entries;
}

// From C.

std::string nameOf(GQuark name) {
  return orEmpty(g_quark_to_string(name));
}

std::optional<std::uint32_t> colorOf(std::uint32_t color) {
  return color != 0 ? std::optional(color) : std::nullopt;
}

::Dictionary extraOf(const GstStructure* fields) {
  ::Dictionary extra;
  for (int i = 0; fields != nullptr && i < gst_structure_n_fields(fields); ++i) {
    const char* key = gst_structure_nth_field_name(fields, i);
    const GValue* value = gst_structure_get_value(fields, key);
    if (G_VALUE_HOLDS_BOOLEAN(value)) extra[key] = g_value_get_boolean(value) != FALSE;
    if (G_VALUE_HOLDS_INT(value)) extra[key] = g_value_get_int(value);
    if (G_VALUE_HOLDS_UINT(value)) extra[key] = g_value_get_uint(value);
    if (G_VALUE_HOLDS_FLOAT(value)) extra[key] = g_value_get_float(value);
    if (G_VALUE_HOLDS_DOUBLE(value)) extra[key] = g_value_get_double(value);
    if (G_VALUE_HOLDS_STRING(value)) extra[key] = orEmpty(g_value_get_string(value));
  }
  return extra;
}

::Keypoint convert(const GstMLKeypoint& given) {
  ::Keypoint point(nameOf(given.name), given.x, given.y, given.confidence);
  point.color = colorOf(given.color);
  return point;
}

::KeypointLink convert(const GstMLKeypointLink& given) {
  return {convert(given.l_kp), convert(given.r_kp)};
}

template <typename T>
auto convertAll(const GArray* array) {
  std::vector<decltype(convert(T{}))> items;
  for (const T& item : itemsOf<T>(array)) items.push_back(convert(item));
  return items;
}

template <typename T>
std::vector<T> copyOf(const GArray* array) {
  return {itemsOf<T>(array).begin(), itemsOf<T>(array).end()};
}

void read(const GstMLClassification& given, ::ImageClassification& result) {
  result = {nameOf(given.name), given.confidence};
  result.color = colorOf(given.color);
}

void read(const GstMLDetection& given, ::ObjectDetection& result) {
  result = {nameOf(given.name), given.confidence, given.left, given.top, given.right, given.bottom};
  result.color = colorOf(given.color);
  result.landmarks = convertAll<GstMLKeypoint>(given.landmarks);
}

void read(const GstMLPose& given, ::PoseEstimation& result) {
  result = {nameOf(given.name), given.confidence, convertAll<GstMLKeypoint>(given.keypoints)};
  result.links = convertAll<GstMLKeypointLink>(given.links);
}

void read(const GstMLSegmentation& given, ::Segmentation& result) {
  result = {{}, copyOf<guint32>(given.colors), given.n_rows, given.n_columns, {}};
  for (const GQuark label : itemsOf<GQuark>(given.labels)) result.labels.push_back(nameOf(label));
}

void read(const GstMLDepthMap& given, ::DepthMap& result) {
  result = {copyOf<double>(given.values),
            copyOf<guint32>(given.colors),
            given.n_rows,
            given.n_columns,
            {}};
}

// From JSON.

float numberOf(const JsonValue& json) {
  return json.between(-1e9, 1e9);
}

std::uint32_t wholeOf(const JsonValue& json) {
  if (json) json.between(0, UINT32_MAX);
  return json ? static_cast<std::uint32_t>(json.number()) : 0;
}

template <typename Read>
auto listOf(const JsonValue& json, Read readOne) {
  std::vector<std::invoke_result_t<Read, const JsonValue&>> items;
  for (const JsonValue& item : json.items()) items.push_back(std::invoke(readOne, item));
  return items;
}

::Keypoint keypointOf(const JsonValue& json) {
  ::Keypoint point(json["name"].text(), numberOf(json["x"]), numberOf(json["y"]),
                   numberOf(json["confidence"]));
  point.color = colorOf(wholeOf(json["color"]));
  return point;
}

void read(const JsonValue& json, ::ImageClassification& result) {
  result = {json["name"].text(), numberOf(json["confidence"])};
  result.color = colorOf(wholeOf(json["color"]));
}

void read(const JsonValue& json, ::ObjectDetection& result) {
  result = {json["name"].text(),   numberOf(json["confidence"]), numberOf(json["left"]),
            numberOf(json["top"]), numberOf(json["right"]),      numberOf(json["bottom"])};
  result.color = colorOf(wholeOf(json["color"]));
  result.landmarks = listOf(json["landmarks"], keypointOf);
}

void read(const JsonValue& json, ::PoseEstimation& result) {
  result = {json["name"].text(), numberOf(json["confidence"]),
            listOf(json["keypoints"], keypointOf)};
  result.links = listOf(json["links"], [](const JsonValue& link) {
    return ::KeypointLink(keypointOf(link["l_kp"]), keypointOf(link["r_kp"]));
  });
}

void read(const JsonValue& json, ::Segmentation& result) {
  result = {listOf(json["labels"], &JsonValue::text),
            listOf(json["colors"], wholeOf),
            wholeOf(json["n_rows"]),
            wholeOf(json["n_columns"]),
            {}};
}

void read(const JsonValue& json, ::DepthMap& result) {
  result = {listOf(json["values"], &JsonValue::number),
            listOf(json["colors"], wholeOf),
            wholeOf(json["n_rows"]),
            wholeOf(json["n_columns"]),
            {}};
}

template <typename Entry, typename Result>
std::any collect(const Results& results) {
  std::vector<Result> all;
  for (const Entry& entry : itemsOf<Entry>(results.entries)) {
    read(entry, all.emplace_back());
    all.back().xtraparams = extraOf(entry.xtraparams);
  }
  for (const JsonValue& json : results.appended) {
    read(json, all.emplace_back());
    ::Dictionary& extra = all.back().xtraparams.emplace();
    for (const auto& [key, value] : extraFrom(json["xtraparams"]))
      extra[key] = std::visit([](const auto& held) { return std::any(held); }, value);
  }
  return all;
}

struct Form {
  GArray* (*newEntries)();
  std::any (*collect)(const Results&);
};

/// In the order of EntryKind.
constexpr std::array kForms{
    Form{newEntries<GstMLClassification>, collect<GstMLClassification, ::ImageClassification>},
    Form{newEntries<GstMLDetection, &GstMLDetection::landmarks>,
         collect<GstMLDetection, ::ObjectDetection>},
    Form{newEntries<GstMLPose, &GstMLPose::keypoints, &GstMLPose::links>,
         collect<GstMLPose, ::PoseEstimation>},
    Form{newEntries<GstMLSegmentation, &GstMLSegmentation::labels, &GstMLSegmentation::colors>,
         collect<GstMLSegmentation, ::Segmentation>},
    Form{newEntries<GstMLDepthMap, &GstMLDepthMap::values, &GstMLDepthMap::colors>,
         collect<GstMLDepthMap, ::DepthMap>}};

}  // namespace

void unrefMlFrame(GstMLFrame* frame) {
  if (--frame->references == 0) delete frame;
}

void unrefMlResults(GstMLResults* results) {
  auto* own = static_cast<Results*>(results);
  if (--own->references > 0) return;
  g_array_unref(own->entries);
  delete own;
}

Owned<GstMLFrame, unrefMlFrame> makeMlFrame(std::vector<HeldTensor> tensors) {
  return Owned<GstMLFrame, unrefMlFrame>(new GstMLFrame{std::move(tensors)});
}

Owned<GstMLResults, unrefMlResults> makeMlResults(EntryKind kind) {
  return Owned<GstMLResults, unrefMlResults>(
      new Results{{kForms.at(static_cast<std::size_t>(kind)).newEntries()}, kind});
}

std::any resultsIn(const GstMLResults& results) {
  const auto& own = static_cast<const Results&>(results);
  if (!own.error.empty()) fail(own.error);
  return kForms.at(static_cast<std::size_t>(own.kind)).collect(own);
}

}  // namespace vidette

GType vidette_ml_frame_get_type() {
  static const GType kType = g_boxed_type_register_static(
      "VidetteFrame",
      [](void* frame) {
        ++static_cast<GstMLFrame*>(frame)->references;
        return frame;
      },
      [](void* frame) { vidette::unrefMlFrame(static_cast<GstMLFrame*>(frame)); });
  return kType;
}

GType vidette_ml_results_get_type() {
  static const GType kType = g_boxed_type_register_static(
      "VidetteResults",
      [](void* results) {
        ++static_cast<vidette::Results*>(static_cast<GstMLResults*>(results))->references;
        return results;
      },
      [](void* results) { vidette::unrefMlResults(static_cast<GstMLResults*>(results)); });
  return kType;
}

gboolean vidette_ml_frame_describe(GstMLFrame* frame, guint index, GstMLTensor* tensor) {
  if (index >= frame->tensors.size()) return FALSE;
  const vidette::Tensor& own = frame->tensors[index].view;
  if (own.info.shape.size() > std::size(tensor->dimensions)) return FALSE;
  *tensor = {static_cast<GstMLType>(own.info.type),
             static_cast<guint>(own.info.shape.size()),
             {},
             reinterpret_cast<guint8*>(const_cast<std::byte*>(own.bytes())),
             own.info.byteCount()};
  std::ranges::copy(own.info.shape, tensor->dimensions);
  return TRUE;
}

gboolean vidette_ml_results_append_json(GstMLResults* results, const char* json) {
  auto& own = *static_cast<vidette::Results*>(results);
  try {
    own.appended.push_back(vidette::JsonValue::parse(json, "a handler's result"));
    return TRUE;
  } catch (const std::exception& error) {
    own.error = error.what();
    return FALSE;
  }
}
