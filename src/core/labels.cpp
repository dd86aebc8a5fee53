#include "core/labels.hpp"

#include <array>

#include "util/text.hpp"

namespace vidette {

bool Labels::has(int id) const {
  return id >= 0 && id < std::ssize(names) && !names[id].empty();
}

std::string Labels::nameOf(int id) const {
  return has(id) ? names[id] : std::to_string(id);
}

std::optional<std::uint32_t> Labels::colorOf(int id) const {
  return colors.contains(id) ? std::optional(colors.at(id)) : std::nullopt;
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
  return listed(kNames);
}

Labels Labels::listed(std::string_view names) {
  const std::vector<std::string_view> pieces = split(names, ',');
  return {{pieces.begin(), pieces.end()}};
}

Labels Labels::voc(bool background) {
  return listed(std::string(background ? "background," : "") +
                "aeroplane,bicycle,bird,boat,bottle,bus,car,cat,chair,cow,diningtable,dog,horse,"
                "motorbike,person,pottedplant,sheep,sofa,train,tvmonitor");
}

std::optional<Labels> Labels::builtIn(std::string_view name) {
  if (name == "coco") return coco();
  if (name == "coco-91") return cocoById();
  return name == "voc" ? std::optional(voc(true)) : std::nullopt;
}

Labels Labels::cocoById() {
  constexpr std::array kUnusedIds{0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83};
  Labels labels = coco();
  for (const int id : kUnusedIds) labels.names.emplace(labels.names.begin() + id);
  return labels;
}

std::vector<std::size_t> namesOfClass(std::string_view label, int classId,
                                      const std::vector<std::string>& names) {
  const std::string whole = lowercase(label);
  const std::vector<std::string_view> pieces = split(whole, ',');
  const auto same = [](std::string_view own, const std::string& name) {
    return trim(own) == lowercase(trim(name));
  };
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::size_t count = 0;
    if ((!whole.empty() && same(whole, names[i])) ||
        (classId >= 0 && names[i] == std::to_string(classId))) {
      count = 1;
    } else if (pieces.size() > 1 && i + pieces.size() <= names.size() &&
               std::equal(pieces.begin(), pieces.end(), &names[i], same)) {
      count = pieces.size();
    }
    for (std::size_t place = i; place < i + count; ++place) places.push_back(place);
  }
  return places;
}

}  // namespace vidette
