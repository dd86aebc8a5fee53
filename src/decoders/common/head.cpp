#include "decoders/common/head.hpp"

#include "core/labels.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxHeadItems = 16;

constexpr Names<Head::Boxes, 12> kBoxForms{{{"corners", Head::Boxes::Corners},
                                            {"corners-yx", Head::Boxes::CornersYFirst},
                                            {"centered", Head::Boxes::Centered},
                                            {"corner-size", Head::Boxes::CornerAndSize},
                                            {"priors", Head::Boxes::Priors},
                                            {"yolov3", Head::Boxes::YoloV3},
                                            {"yolov5", Head::Boxes::YoloV5},
                                            {"offsets", Head::Boxes::Offsets},
                                            {"tanh", Head::Boxes::Tanh},
                                            {"sizes", Head::Boxes::Sizes},
                                            {"distances", Head::Boxes::Distances},
                                            {"distributions", Head::Boxes::Distributions}}};

/// In the order of Head::Column.
constexpr auto kColumnNames = std::to_array<std::string_view>(
    {"box", "center", "size", "objectness", "background", "classes", "shared-classes", "score",
     "class", "keypoints", "batch", "count", "unused"});

constexpr Names<Head::Points, 3> kPointForms{{{"xy", Head::Points::Pairs},
                                              {"xyc", Head::Points::Triples},
                                              {"xs-ys", Head::Points::XsThenYs}}};
constexpr Names<Units, 2> kUnitNames{{{"pixels", Units::Pixels}, {"fractions", Units::Fractions}}};

template <typename Read>
auto listFrom(const JsonValue& json, const Read& read) {
  const std::vector<JsonValue> items = json.items();
  if (items.empty() || items.size() > kMaxHeadItems)
    json.refuse(concat("a list of 1 to ", kMaxHeadItems));
  std::vector<decltype(read(json))> list;
  for (const JsonValue& item : items) list.push_back(read(item));
  return list;
}

std::vector<Head::Column> columnsFrom(const JsonValue& json) {
  const std::string text = lowercase(json.string());
  std::vector<Head::Column> columns;
  for (const std::string_view name : split(text, ',')) {
    const auto* found = std::ranges::find(kColumnNames, trim(name));
    if (found == kColumnNames.end())
      json.refuse("some of " + join({kColumnNames.begin(), kColumnNames.end()}));
    columns.push_back(static_cast<Head::Column>(found - kColumnNames.begin()));
  }
  return columns;
}

std::vector<int> stridesFrom(const JsonValue& json) {
  return listFrom(json, [](const JsonValue& stride) { return stride.integer(1, 1024); });
}

Point pairFrom(const JsonValue& json) {
  const std::vector<float> pair =
      json.isNumber() ? std::vector(2, json.between(0, 1e5)) : json.numbers(2);
  if (!(std::min(pair[0], pair[1]) > 0)) json.refuse("numbers above 0");
  return {pair[0], pair[1]};
}

void checkColumns(const Head& head, const JsonValue& json) {
  using enum Head::Column;
  const auto require = [&](bool holds, const char* expected) {
    if (!holds) json["outputs"].refuse(expected);
  };
  std::array<int, Head::kColumnKinds> counts{};
  for (const std::vector<Head::Column>& output : head.outputs) {
    for (const Head::Column column : output) ++counts.at(static_cast<std::size_t>(column));
    require(std::ranges::count(output, Count) == 0 || output.size() == 1, "count on its own");
    require(std::count(output.begin(), output.end() - 1, SharedClasses) == 0,
            "shared-classes as an output's last column");
  }
  require(*std::max_element(counts.begin(), counts.end() - 1) <= 1, "each column at most once");
  const bool halves =
      head.has(Center) && head.has(Size) && !head.isList() && head.boxes < Head::Boxes::Distances;
  require(head.has(Box) ? !head.has(Center) && !head.has(Size) : halves,
          "the column box, or center and size for a grid's offsets");
  require(int{head.has(Classes)} + int{head.has(SharedClasses)} + int{head.has(Score)} == 1,
          "one of the columns classes, shared-classes and score");
  const bool ofList = head.has(Score) || head.has(ClassId) || head.has(Batch) || head.has(Count);
  require(head.isList() ? !head.has(SharedClasses) : !ofList,
          "score, class, batch and count only in a list, and shared-classes only on a grid");
  require(!head.has(ClassId) || head.has(Score), "score beside class");
  require(!head.has(Keypoints) || head.keypoints > 0, "keypoints only with their count");
}

void checkGrid(const Head& head, const JsonValue& json) {
  if (head.strides.empty()) json["strides"].refuse("a list such as [8, 16, 32]");
  const bool sized = head.boxes <= Head::Boxes::YoloV5;
  for (const std::vector<int>& strides : head.strides) {
    if ((sized || !head.anchors.empty()) && strides.size() != head.anchors.size())
      json["anchors"].refuse("a list of sizes for each stride");
  }
}

}  // namespace

bool Head::has(Column column) const {
  return std::ranges::any_of(outputs, [&](const std::vector<Column>& output) {
    return std::ranges::count(output, column) > 0;
  });
}

int Head::widthOf(Column column) const {
  if (column == Column::Box) return boxes == Boxes::Distributions ? 4 * bins : 4;
  if (column == Column::Center || column == Column::Size) return 2;
  if (column == Column::Keypoints) return keypoints * (points == Points::Triples ? 3 : 2);
  return column == Column::Classes || column == Column::SharedClasses ? 0 : 1;
}

void Head::read(const JsonValue& json) {
  json.allowOnly({"box", "outputs", "strides", "anchors", "anchors_per_cell", "cell_offset", "even",
                  "variances", "bins", "classes", "first_class", "keypoints", "keypoint_form",
                  "scores", "softmax", "powers", "peaks", "nms", "units"});
  if (json["box"]) {
    boxes = choice(json["box"], kBoxForms);
    cellOffset = boxes == Boxes::Priors || boxes == Boxes::Distributions ? 0.5F : 0;
  }
  if (json["outputs"] || outputs.empty()) outputs = listFrom(json["outputs"], columnsFrom);
  if (const JsonValue given = json["strides"]) {
    const bool several = !given.items().empty() && given.items().front().isArray();
    strides = several ? listFrom(given, stridesFrom) : std::vector(1, stridesFrom(given));
  }
  if (json["anchors"]) {
    anchors =
        listFrom(json["anchors"], [](const JsonValue& level) { return listFrom(level, pairFrom); });
  }
  if (json["anchors_per_cell"]) anchorsInCell = json["anchors_per_cell"].integer(1, kMaxHeadItems);
  if (json["cell_offset"]) cellOffset = json["cell_offset"].between(0, 1);
  if (json["even"]) even = json["even"].boolean();
  if (json["variances"]) variances = pairFrom(json["variances"]);
  if (json["bins"]) bins = json["bins"].integer(2, 256);
  if (json["classes"]) classes = json["classes"].integer(0, kMaxClasses);
  if (json["first_class"]) firstClass = json["first_class"].integer(0, 1);
  if (json["keypoints"]) keypoints = json["keypoints"].integer(1, 1000);
  if (json["keypoint_form"]) points = choice(json["keypoint_form"], kPointForms);
  if (json["scores"]) scores = choice(json["scores"], kScores);
  if (json["softmax"]) softmax = json["softmax"].boolean();
  if (json["powers"]) powers = pairFrom(json["powers"]);
  if (json["peaks"]) peaks = json["peaks"].boolean();
  if (json["nms"]) suppress = json["nms"].boolean();
  if (json["units"]) units = choice(json["units"], kUnitNames);
  checkColumns(*this, json);
  if (!isList()) return checkGrid(*this, json);
  if (points == Points::XsThenYs) json["keypoint_form"].refuse("xy or xyc for a list");
  if (softmax) json["softmax"].refuse("false for a list");
}

}  // namespace vidette
