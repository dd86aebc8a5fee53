#include <charconv>
#include <nlohmann/json.hpp>

#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"

namespace vidette {
namespace {

using Json = nlohmann::ordered_json;

/// The shortest decimal that reads back as the same float.
double plain(float value) {
  std::array<char, 32> text{};
  return parseNumber({text.data(), std::to_chars(text.begin(), text.end(), value).ptr}).value_or(0);
}

Json listOf(std::span<const float> values) {
  Json list = Json::array();
  for (const float value : values) list.push_back(plain(value));
  return list;
}

Json describeInput(const Description& facts) {
  Json input = Json::object();
  const Layout layout = facts.layout.value.value_or(Layout::Nchw);
  const auto [size, edges] = facts.inputSize.value.value_or(InputSize{});
  if (size != Size{}) input["shape"] = pictureShape(layout, 1, size);
  if (edges != EdgeLimits{})
    input["edges"] = {{"shortest", edges.shortest}, {"longest", edges.longest}};
  input["format"] = nameIn(kLayouts, layout);
  if (facts.order.value) input["channel_order"] = nameIn(kOrders, *facts.order.value);
  if (facts.resize.value) input["resize"] = nameIn(kResizes, *facts.resize.value);
  if (facts.filter.value) input["filter"] = nameIn(kFilters, *facts.filter.value);
  if (facts.cropFraction.value) input["crop_fraction"] = plain(*facts.cropFraction.value);
  if (facts.padding.value) input["padding"] = plain(*facts.padding.value);
  if (const auto& normalization = facts.normalization.value) {
    input["scale"] = plain(normalization->scale);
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

}  // namespace

std::string writeModelInfo(const Description& facts) {
  Json json;
  if (facts.family.value) json["family"] = *facts.family.value;
  json["input"] = describeInput(facts);
  if (facts.topK.value) json["output"]["top_k"] = *facts.topK.value;
  if (facts.softmax.value) json["output"]["softmax"] = *facts.softmax.value;
  if (facts.anchors.value) json["output"]["anchors"] = listOf(*facts.anchors.value);
  if (facts.labels.value) json["labels"] = describeLabels(*facts.labels.value);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace vidette
