#include "outputs/dataset.hpp"

#include <format>
#include <nlohmann/json.hpp>

#include "core/grids.hpp"
#include "core/jpeg.hpp"
#include "core/record_precision.hpp"
#include "outputs/output_file.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

constexpr std::size_t kValidationEvery = 5;

/// In ASCII, since Python reads it in the locale's encoding.
std::string entryOf(const nlohmann::ordered_json& json, bool ascii = true) {
  return json.dump(-1, ' ', ascii, nlohmann::json::error_handler_t::replace);
}

/// Upright, and inside the picture.
Box labelledBox(const Object& object, Size frame) {
  return intersection(boundsOf(cornersOf(object.box, object.angle)), Rect::of(frame).box());
}

}  // namespace

void Dataset::check(const std::string& place) {
  const std::filesystem::path folder = DatasetPlace::of(place).folder;
  requireWritable(folder / "data.yaml");
  if (std::error_code absent;
      std::filesystem::exists(folder, absent) && !std::filesystem::is_empty(folder))
    fail<UsageError>("cannot export to ", folder.string(),
                     ", which is not empty. Choose a new folder.");
}

Dataset::Dataset(const std::string& place) : place_(DatasetPlace::of(place)) {
  check(place);
}

std::size_t Dataset::numberOf(const std::string& label) {
  const std::size_t number = std::ranges::find(labels_, label) - labels_.begin();
  if (number == labels_.size()) labels_.push_back(label);
  return number;
}

void Dataset::expect(const std::vector<std::string>& labels) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& label : labels) {
    if (!label.empty()) numberOf(label);
  }
}

void Dataset::add(const Image& picture, const Scene& scene) {
  const std::scoped_lock lock(mutex_);
  if (!duplicates_.admit(picture, scene)) return;
  if (pictures_ == kMaxPictures) fail("an export holds at most ", kMaxPictures, " pictures");
  const std::size_t known = labels_.size();
  const std::string name =
      std::format("{:06}_{}_{}", pictures_ + 1,
                  slugOf(std::filesystem::path(scene.source).stem().string()), scene.sequence);
  const char* part = !place_.yolo ? "" : (pictures_ + 1) % kValidationEvery == 0 ? "val" : "train";
  if (place_.yolo)
    writeWholeFile(place_.folder / "labels" / part / (name + ".txt"), yoloRowsOf(scene));
  writeWholeFile(place_.folder / "images" / part / (name + ".jpg"),
                 encodeJpeg(picture.rgb, picture.size));
  ++pictures_;
  if (!place_.yolo) addToCoco(name + ".jpg", scene);
  // So a run that is killed leaves most of its work usable.
  if (labels_.size() > known || pictures_ > indexed_ + indexed_ / 10) writeIndex();
}

std::string Dataset::yoloRowsOf(const Scene& scene) {
  const Box whole = Rect::of(scene.size).box();
  std::string rows;
  for (const Object& object : scene.objects) {
    if (const Box box = labelledBox(object, scene.size); box.area() > 0)
      rows += std::format("{} {:.6f} {:.6f} {:.6f} {:.6f}\n", numberOf(object.label),
                          box.center().x / whole.width, box.center().y / whole.height,
                          box.width / whole.width, box.height / whole.height);
  }
  return rows;
}

void Dataset::addToCoco(const std::string& file, const Scene& scene) {
  images_.push_back(entryOf({{"id", pictures_},
                             {"file_name", file},
                             {"width", scene.size.width},
                             {"height", scene.size.height},
                             {"source", scene.source},
                             {"frame", scene.sequence}}));
  for (const Object& object : scene.objects) {
    const Box box = labelledBox(object, scene.size);
    if (box.area() <= 0) continue;
    nlohmann::ordered_json entry{{"id", annotations_.size() + 1},
                                 {"image_id", pictures_},
                                 {"category_id", numberOf(object.label) + 1},
                                 {"bbox",
                                  {recordedPixels(box.x), recordedPixels(box.y),
                                   recordedPixels(box.width), recordedPixels(box.height)}},
                                 {"area", recordedPixels(box.area())},
                                 {"iscrowd", 0},
                                 {"score", recordedFraction(object.confidence)}};
    if (!object.mask.empty())
      entry["segmentation"] = {{"size", {scene.size.height, scene.size.width}},
                               {"counts", runLengths(maskPixels(object, scene.size), scene.size)}};
    annotations_.push_back(entryOf(entry));
  }
}

void Dataset::writeIndex() {
  indexed_ = pictures_;
  std::vector<std::string> classes;
  for (std::size_t i = 0; i < labels_.size(); ++i)
    classes.push_back(place_.yolo ? concat("  ", i, ": ", entryOf(labels_[i], false), "\n")
                                  : entryOf({{"id", i + 1}, {"name", labels_[i]}}));
  if (place_.yolo)
    return writeWholeFile(
        place_.folder / "data.yaml",
        concat("# Model-labelled by Vidette.\ntrain: images/train\nval: images/",
               pictures_ < kValidationEvery ? "train" : "val", "\nnames:\n", join(classes, "")));
  writeWholeFile(
      place_.folder / "annotations.json",
      concat(R"({"info":{"description":"Model-labelled by Vidette"},"licenses":[],"categories":[)",
             join(classes, ","), "],\n\"images\":[", join(images_, ",\n"), "],\n\"annotations\":[",
             join(annotations_, ",\n"), "]}\n"));
}

void Dataset::flush() {
  const std::scoped_lock lock(mutex_);
  if (pictures_ > indexed_) writeIndex();
}

}  // namespace vidette
