#include <nlohmann/json.hpp>

#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"

namespace vidette {
namespace {

using Json = nlohmann::ordered_json;

Json listOf(std::span<const float> values) {
  Json list = Json::array();
  for (const float value : values) list.push_back(shortestDecimal(value));
  return list;
}

Json describeInput(const Description& facts) {
  Json input = Json::object();
  const Layout layout = facts.layout.value.value_or(Layout::Nchw);
  const auto [size, edges] = facts.inputSize.value.value_or(InputSize{});
  if (size != Size{})
    input["shape"] = pictureShape(layout, 1, size, facts.order.value == ChannelOrder::Gray ? 1 : 3);
  if (edges != EdgeLimits{})
    input["edges"] = {{"shortest", edges.shortest},
                      {"longest", edges.longest},
                      {"multiple", edges.multiple},
                      {"rule", nameIn(kEdgeRules, edges.rule)}};
  if (facts.layout.value) input["format"] = nameIn(kLayouts, layout);
  if (facts.crop.value) input["crop"] = Json::parse(facts.crop.value->dump());
  if (facts.sound.value) input["audio"] = Json::parse(facts.sound.value->dump());
  if (facts.order.value) input["channel_order"] = nameIn(kOrders, *facts.order.value);
  if (facts.resize.value) input["resize"] = nameIn(kResizes, *facts.resize.value);
  if (facts.filter.value) input["filter"] = nameIn(kFilters, *facts.filter.value);
  if (facts.cropFraction.value) input["crop_fraction"] = shortestDecimal(*facts.cropFraction.value);
  if (facts.padding.value) input["padding"] = shortestDecimal(*facts.padding.value);
  if (const auto& normalization = facts.normalization.value) {
    input["scale"] = shortestDecimal(normalization->scale);
    input["mean"] = listOf(normalization->mean);
    input["std"] = listOf(normalization->deviation);
  }
  return input;
}

Json describeLabels(const Labels& labels) {
  if (!labels.onlyNamed) return labels.names;
  Json list = Json::array();
  for (int id = 0; id < std::ssize(labels.names); ++id) {
    if (!labels.has(id)) continue;
    list.push_back({{"id", id}, {"label", labels.names[id]}});
    if (const auto color = labels.colorOf(id)) list.back()["color"] = hexColor(*color);
  }
  return list;
}

Json describeSettings(const Settings& settings) {
  Json json = Json::parse(settings.json.dump());
  if (!json.contains("databases")) return json;
  for (Json& entry : json["databases"]) {
    for (const char* key : {"database", "location"}) {
      if (entry.contains(key))
        entry[key] = std::filesystem::absolute(settings.folder / entry[key].get<std::string>());
    }
  }
  return json;
}

}  // namespace

std::string writeModelInfo(const Description& facts) {
  Json json;
  if (facts.family.value) json["family"] = *facts.family.value;
  json["input"] = describeInput(facts);
  if (facts.topK.value) json["output"]["top_k"] = *facts.topK.value;
  if (facts.softmax.value) json["output"]["softmax"] = *facts.softmax.value;
  if (facts.head.value) json["output"]["head"] = Json::parse(facts.head.value->dump());
  if (facts.scores.value) json["output"]["scores"] = nameIn(kScores, *facts.scores.value);
  if (facts.anchors.value) json["output"]["anchors"] = listOf(*facts.anchors.value);
  if (facts.keypoints.value) json["output"]["keypoints"] = describeLabels(*facts.keypoints.value);
  if (facts.settings.value) json["settings"] = describeSettings(*facts.settings.value);
  if (facts.labels.value) json["labels"] = describeLabels(*facts.labels.value);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace vidette
