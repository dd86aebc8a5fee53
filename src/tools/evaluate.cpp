#include <algorithm>
#include <climits>
#include <map>
#include <set>

#include "analytics/coco_metrics.hpp"
#include "util/fail.hpp"
#include "util/json_value.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "vidette/model_tools.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

/// "Traffic light", "traffic_light" and "trafficlight" are one class.
std::string keyOf(const std::string& name) {
  std::string key = lowercase(name);
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return key;
}

struct DataSet {
  std::vector<Source> images;  ///< Each with its index as its id.
  std::map<std::string, int> categories;
  std::vector<TrueBox> truth;
};

DataSet readDataSet(const EvalJob& job) {
  constexpr std::size_t kMaxBytes = 512 * kMebibyte;
  const JsonValue json = JsonValue::parse(
      readTextFile(job.annotations, "annotation file", kMaxBytes), job.annotations);
  const fs::path beside = fs::path(job.annotations).parent_path();
  const fs::path folder = !job.images.empty()                   ? fs::path(job.images)
                          : fs::is_directory(beside / "images") ? beside / "images"
                                                                : beside;

  // In the order of their ids, as pycocotools has them, since that breaks ties between scores.
  std::vector<JsonValue> images = json["images"].items();
  std::ranges::stable_sort(images, {}, [](const JsonValue& image) {
    return image["id"].isNumber() ? image["id"].number() : 0;
  });
  DataSet set;
  std::map<std::string, int> indexOf;
  for (const JsonValue& image : images) {
    indexOf[image["id"].text()] = static_cast<int>(set.images.size());
    set.images.push_back({folder / image["file_name"].string(), std::to_string(set.images.size())});
    requireFile(set.images.back().location, "image");
  }
  for (const JsonValue& category : json["categories"].items()) {
    set.categories[keyOf(category["name"].string())] = category["id"].integer(0, INT_MAX);
  }
  for (const JsonValue& entry : json["annotations"].items()) {
    if (!indexOf.contains(entry["image_id"].text()))
      entry["image_id"].refuse("the id of an image in the file");
    const std::vector<float> values = entry["bbox"].numbers(4);
    const Box box{values[0], values[1], values[2], values[3]};
    set.truth.push_back(
        {indexOf[entry["image_id"].text()], entry["category_id"].integer(0, INT_MAX), box,
         entry["area"] ? entry["area"].number() : box.area(),
         entry["iscrowd"] && entry["iscrowd"].text() != "0" && entry["iscrowd"].text() != "false"});
  }
  return set;
}

}  // namespace

std::vector<Metric> evaluateModel(const EvalJob& job, const NoteCallback& note) {
  const DataSet set = readDataSet(job);
  Stage stage = job.stage;
  stage.confidence = stage.confidence.value_or(0.001F);
  Pipeline pipeline({.sources = set.images, .stages = {stage}, .track = false});

  std::vector<FoundBox> found;
  std::set<std::string> unknown;
  pipeline.onResult([&](const Result& result) {
    if (!result.scene.classifications.empty())
      fail("the model is a classifier; expected a detector");
    for (const Object& object : result.scene.objects) {
      const auto category = set.categories.find(keyOf(object.label));
      if (category == set.categories.end()) {
        unknown.insert(object.label);
      } else {
        found.push_back(
            {std::stoi(result.scene.source), category->second, object.box, object.confidence});
      }
    }
  });
  // A score over fewer images would pass for the whole set's.
  pipeline.onNotice([&](const Notice& notice) {
    notice.kind == Notice::Kind::Failure ? fail(notice.text) : note(notice.text);
  });
  pipeline.run();

  if (!unknown.empty()) {
    const std::string names = excerpt(join({unknown.begin(), unknown.end()}));
    if (found.empty())
      fail("none of the model's classes (", names,
           ") is in the annotations. Give labels with their names.");
    note(concat(unknown.size(),
                " of the model's classes are not in the annotations, and are left out: ", names));
  }
  std::vector<Metric> metrics;
  for (const auto& [name, value] : cocoMetrics(set.truth, found)) metrics.push_back({name, value});
  return metrics;
}

}  // namespace vidette
