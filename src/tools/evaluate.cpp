#include <algorithm>
#include <climits>
#include <map>
#include <set>

#include "analytics/coco_metrics.hpp"
#include "core/rect.hpp"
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
  std::vector<Size> sizes;     ///< As the annotations state them. Empty where they do not.
  std::map<std::string, int> categories;
  std::map<int, std::string> names;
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
    const auto side = [&](const char* key) {
      return image[key] ? static_cast<int>(
                              std::clamp(parseNumber(image[key].text()).value_or(0), 0.0, 1e6))
                        : 0;
    };
    set.sizes.push_back({side("width"), side("height")});
  }
  for (const JsonValue& category : json["categories"].items()) {
    const int id = category["id"].integer(0, INT_MAX);
    set.categories[keyOf(set.names[id] = category["name"].string())] = id;
  }
  for (const JsonValue& entry : json["annotations"].items()) {
    if (!indexOf.contains(entry["image_id"].text()))
      entry["image_id"].refuse("the id of an image in the file");
    if (!set.names.contains(entry["category_id"].integer(0, INT_MAX)))
      entry["category_id"].refuse("the id of a category in the file");
    const std::vector<float> values = entry["bbox"].numbers(4);
    const Box box{values[0], values[1], values[2], values[3]};
    set.truth.push_back(
        {indexOf[entry["image_id"].text()], entry["category_id"].integer(0, INT_MAX), box,
         entry["area"] ? entry["area"].number() : box.area(),
         entry["iscrowd"] && entry["iscrowd"].text() != "0" && entry["iscrowd"].text() != "false"});
  }
  return set;
}

/// `sizes` are those of the pictures themselves, upright.
void noteDisagreements(const DataSet& set, const std::vector<Size>& sizes,
                       const NoteCallback& note) {
  const auto inWords = [](Size size) { return concat(size.width, "x", size.height); };
  std::vector<std::size_t> resized;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (set.sizes[i] != Size{} && set.sizes[i] != sizes[i]) resized.push_back(i);
  }
  if (!resized.empty()) {
    const std::size_t first = resized.front();
    note(
        concat(resized.size(), " of ", sizes.size(),
               " pictures are not the size that the annotations state, so the scores are too low. ",
               set.images[first].location, " is ", inWords(sizes[first]), " and not ",
               inWords(set.sizes[first]),
               Size{sizes[first].height, sizes[first].width} == set.sizes[first]
                   ? ", once it is turned as its orientation tag says"
                   : ""));
  }
  const auto isOutside = [&](const TrueBox& own) {
    return shareIn(own.box, Rect::of(sizes[own.image]).box()) < 0.5F;
  };
  if (const auto outside = std::ranges::count_if(set.truth, isOutside); outside > 0)
    note(concat(
        outside, " of ", set.truth.size(),
        " ground-truth boxes lie mostly outside their pictures; expected x, y, width and height"));
  const auto isFraction = [](const TrueBox& own) {
    return std::max(own.box.right(), own.box.bottom()) <= 2;
  };
  if (!set.truth.empty() && std::ranges::all_of(set.truth, isFraction))
    note("the ground-truth boxes look like fractions of their pictures; expected pixels");
}

}  // namespace

std::vector<Metric> evaluateModel(const EvalJob& job, const NoteCallback& note) {
  const DataSet set = readDataSet(job);
  Stage stage = job.stage;
  stage.confidence = stage.confidence.value_or(0.001F);
  Pipeline pipeline({.sources = set.images, .stages = {stage}, .track = false});

  std::vector<FoundBox> found;
  std::set<std::string> unknown;
  std::vector<Size> sizes(set.images.size());
  pipeline.onResult([&](const Result& result) {
    if (!result.scene.classifications.empty())
      fail("the model is a classifier; expected a detector");
    sizes.at(std::stoi(result.scene.source)) = result.scene.size;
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
  noteDisagreements(set, sizes, note);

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
  std::vector<std::string> unfound;
  for (const auto& [id, value] : averagePrecisions(set.truth, found)) {
    metrics.push_back({"AP of " + set.names.at(id), value});
    if (std::ranges::count(found, id, &FoundBox::category) == 0)
      unfound.push_back(set.names.at(id));
  }
  if (!unfound.empty())
    note(concat("the model gave none of ", unfound.size(),
                " annotated classes, which count as 0: ", excerpt(join(unfound))));
  return metrics;
}

}  // namespace vidette
