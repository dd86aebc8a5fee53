#include <glib.h>

#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

constexpr Names<std::string_view, 8> kFamilyOfGroup{
    {{"ssd-mobilenet-v1-variant-1-out", "ssd-mobilenet"},
     {"yolo-v8-obb-out", "yolov8-obb"},
     {"yolo-v8-out", "yolov8"},
     {"yolo-v8-segmentation-out", "yolov8-seg"},
     {"yolo-v8-pose-out", "yolov8-pose"},
     {"yolo-26-end2end-out", "yolo-end2end"},
     {"yolox-out", "yolox"},
     {"classification-generic", "classification"}}};

class KeyFile {
 public:
  explicit KeyFile(const std::filesystem::path& path) {
    const std::string text = readTextFile(path, "model-info file");
    GError* error = nullptr;
    if (!g_key_file_load_from_data(keys_.get(), text.data(), text.size(), G_KEY_FILE_NONE,
                                   &error)) {
      fail(path.string(),
           " is not a .modelinfo file: ", Owned<GError, g_error_free>(error)->message);
    }
  }

  std::vector<std::string> sections() const {
    gsize count = 0;
    const Owned<char*, g_strfreev> names(g_key_file_get_groups(keys_.get(), &count));
    return {names.get(), names.get() + count};
  }

  std::string get(const std::string& section, const char* key) const {
    const Owned<char, g_free> value(
        g_key_file_get_value(keys_.get(), section.c_str(), key, nullptr));
    return std::string(trim(value ? value.get() : ""));
  }

 private:
  Owned<GKeyFile, g_key_file_unref> keys_{g_key_file_new()};
};

/// Bytes 0 to 255 map onto each channel's range.
Normalization fromRanges(std::string_view text, const std::string& origin) {
  std::vector<std::string_view> ranges = split(text, ';');
  if (trim(ranges.back()).empty()) ranges.pop_back();
  Normalization normalization = kZeroToOne;
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const bool usable = ranges.size() == 1 || ranges.size() == 3;
    const std::vector<std::string_view> ends =
        split(usable ? ranges[channel % ranges.size()] : "", ',');
    const std::optional<double> least = parseNumber(trim(ends.front()));
    const std::optional<double> most = parseNumber(trim(ends.back()));
    if (ends.size() != 2 || !least || !most || *most <= *least) {
      fail(origin, ": ranges is '", excerpt(text),
           "'; expected min,max once or for each of three channels");
    }
    normalization.deviation[channel] = static_cast<float>(1 / (*most - *least));
    normalization.mean[channel] = static_cast<float>(*least / (*least - *most) + 0.0);
  }
  return normalization;
}

void readInput(const KeyFile& file, const std::string& section, const std::string& origin,
               Description& facts) {
  const std::string dims = file.get(section, "dims");
  std::vector<int> extents;
  for (const std::string_view extent : split(dims, ',')) {
    extents.push_back(static_cast<int>(
        std::clamp<double>(parseNumber(trim(extent)).value_or(0), 0, kMaxInputSide)));
  }
  if (!dims.empty() && extents.size() != 4) return;  // Not the picture.
  if (const std::string ranges = file.get(section, "ranges"); !ranges.empty()) {
    facts.normalization.offer(fromRanges(ranges, origin), origin);
  }
  if (dims.empty()) return;
  const Size size = extents[1] == 3 ? Size{extents[3], extents[2]} : Size{extents[2], extents[1]};
  if (size.width > 0 && size.height > 0) facts.inputSize.offer({.size = size}, origin);
}

}  // namespace

void readGstModelInfo(const std::filesystem::path& path, Description& facts) {
  const KeyFile file(path);
  const std::string origin = path.string();
  if (const std::string version = file.get("modelinfo", "version"); !version.starts_with("1.")) {
    fail(origin, " has the version '", excerpt(version),
         "'; expected version=1.0 under [modelinfo]");
  }
  for (const std::string& section : file.sections()) {
    const std::string id = file.get(section, section == "modelinfo" ? "group-id" : "id");
    for (const auto& [group, family] : kFamilyOfGroup) {
      if (id.starts_with(group)) facts.family.offer(std::string(family), origin);
    }
    if (id.starts_with("classification-generic"))
      facts.softmax.offer(id.find("softmaxed") == std::string::npos, origin);
    if (file.get(section, "dir") == "input") readInput(file, section, origin, facts);
  }
}

}  // namespace vidette
