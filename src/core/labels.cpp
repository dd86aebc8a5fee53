#include "core/labels.hpp"

#include <algorithm>
#include <array>

#include "core/fail.hpp"
#include "core/text.hpp"
#include "core/text_file.hpp"

namespace vidette {

std::string Labels::nameOf(int id) const {
  const auto index = static_cast<std::size_t>(id);
  return index < names.size() && !names[index].empty() ? names[index] : std::to_string(id);
}

Labels Labels::read(const std::filesystem::path& path) {
  const std::string text = readTextFile(path, "label file");
  if (std::ranges::count(text, '\n') > kMaxClasses) {
    fail("the label file ", path.string(), " has more than ", kMaxClasses, " lines");
  }
  Labels labels;
  for (const std::string_view line : split(text, '\n')) labels.names.emplace_back(trim(line));
  while (!labels.names.empty() && labels.names.back().empty()) labels.names.pop_back();
  if (labels.names.empty()) {
    fail("the label file ", path.string(), " is empty: expected one class name a line");
  }
  return labels;
}

Labels Labels::coco() {
  constexpr std::string_view kNames =
      "person,bicycle,car,motorcycle,airplane,bus,train,truck,boat,traffic light,fire hydrant,"
      "stop sign,parking meter,bench,bird,cat,dog,horse,sheep,cow,elephant,bear,zebra,giraffe,"
      "backpack,umbrella,handbag,tie,suitcase,frisbee,skis,snowboard,sports ball,kite,"
      "baseball bat,baseball glove,skateboard,surfboard,tennis racket,bottle,wine glass,cup,fork,"
      "knife,spoon,bowl,banana,apple,sandwich,orange,broccoli,carrot,hot dog,pizza,donut,cake,"
      "chair,couch,potted plant,bed,dining table,toilet,tv,laptop,mouse,remote,keyboard,"
      "cell phone,microwave,oven,toaster,sink,refrigerator,book,clock,vase,scissors,teddy bear,"
      "hair drier,toothbrush";
  Labels labels;
  for (const std::string_view name : split(kNames, ',')) labels.names.emplace_back(name);
  return labels;
}

Labels Labels::cocoById() {
  constexpr std::array kUnusedIds{0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83};
  Labels labels = coco();
  for (const int id : kUnusedIds) labels.names.emplace(labels.names.begin() + id);
  return labels;
}

}  // namespace vidette
