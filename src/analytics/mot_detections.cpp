#include "analytics/mot_detections.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxFileBytes = 256 * kMebibyte;
constexpr std::size_t kMaxBoxesInFrame = 5000;
constexpr double kMaxFrame = 1e8;
constexpr double kMaxCoordinate = 1e6;
constexpr std::size_t kLeastFields = 6;
constexpr std::size_t kScoreField = 6;

using Fields = std::vector<std::optional<double>>;

/// Spreadsheets separate by semicolons or tabs, and then may write decimal commas.
Fields fieldsOf(std::string_view line) {
  const std::size_t other = line.find_first_of(";\t");
  const char separator = other != std::string_view::npos            ? line[other]
                         : line.find(',') != std::string_view::npos ? ','
                                                                    : ' ';
  Fields fields;
  for (const std::string_view piece : split(line, separator)) {
    if (piece.empty() && separator == ' ') continue;
    std::string text(piece);
    std::erase(text, '"');
    std::ranges::replace(text, ',', '.');
    fields.push_back(trim(text).empty() ? std::nullopt
                                        : std::optional(parseNumber(trim(text)).value_or(NAN)));
  }
  return fields;
}

bool isBlank(const Fields& fields) {
  return std::ranges::none_of(fields, [](const auto& field) { return field.has_value(); });
}

bool isHeader(const Fields& fields) {
  return std::ranges::none_of(fields,
                              [](const auto& field) { return !std::isnan(field.value_or(NAN)); });
}

struct Row {
  std::int64_t frame;
  Object object;
};

std::optional<Row> rowOf(const Fields& fields) {
  if (fields.size() < kLeastFields) return std::nullopt;
  const auto at = [&](std::size_t i) { return fields[i].value_or(NAN); };
  const auto coordinate = [&](std::size_t i) {
    return static_cast<float>(std::abs(at(i)) <= kMaxCoordinate ? at(i) : NAN);
  };
  const double frame = at(0);
  const Box box{coordinate(2), coordinate(3), coordinate(4), coordinate(5)};
  // The format writes -1 for what it does not know.
  const double score = fields.size() > kScoreField && at(kScoreField) != -1 ? at(kScoreField) : 1;
  if (!(frame >= 0 && frame <= kMaxFrame && frame == std::floor(frame)) ||
      !(box.width >= 0 && box.height >= 0) || std::isnan(box.x + box.y + score)) {
    return std::nullopt;
  }
  return Row{static_cast<std::int64_t>(frame),
             {.confidence = static_cast<float>(std::clamp(score, 0.0, 1.0)), .box = box}};
}

}  // namespace

std::map<std::int64_t, std::vector<Object>> readMotDetections(const std::filesystem::path& path) {
  const std::string text = readTextFile(path, "detection file", kMaxFileBytes);
  std::map<std::int64_t, std::vector<Object>> frames;
  std::size_t number = 0;
  bool sawHeader = false;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    const Fields fields = fieldsOf(trim(line));
    if (isBlank(fields) || trim(line).starts_with('#')) continue;
    if (frames.empty() && isHeader(fields)) {
      sawHeader = true;
      continue;
    }
    const std::optional<Row> row = rowOf(fields);
    if (!row) {
      fail(path.string(), ", line ", number, ": found '", excerpt(line),
           "'; expected frame,id,x,y,width,height,score");
    }
    frames[row->frame].push_back(row->object);
    if (frames[row->frame].size() > kMaxBoxesInFrame) {
      fail(path.string(), ", line ", number, ": more than ", kMaxBoxesInFrame,
           " boxes in one frame");
    }
  }
  if (frames.empty() && sawHeader) {
    fail(path.string(), " has no line of the form frame,id,x,y,width,height,score");
  }
  return frames;
}

}  // namespace vidette
