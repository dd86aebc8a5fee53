#include "model/readers/python_literal.hpp"
#include "model/readers/readers.hpp"

namespace vidette {

void readUltralytics(const KeyValues& metadata, const std::string& origin, Description& facts) {
  const auto literal = [&](const std::string& key) {
    return JsonValue::parse(pythonLiteralToJson(metadata.at(key)), "'" + key + "' in " + origin);
  };
  if (metadata.contains("names") && !facts.labels.value) {
    facts.labels.offer(labelsFrom(literal("names")), origin);
  }
  if (metadata.contains("imgsz")) {
    const JsonValue size = literal("imgsz");
    const std::vector<JsonValue> sides = size.isArray() ? size.items() : std::vector{size};
    if (sides.empty()) size.refuse("a height and a width");
    facts.inputSize.offer(
        {.size = {sides.back().integer(1, kMaxInputSide), sides.front().integer(1, kMaxInputSide)}},
        origin);
  }
  if (metadata.contains("task")) {
    const std::string& task = metadata.at("task");
    facts.task.offer(task == "detect" ? "detection" : task, origin);
  }
}

}  // namespace vidette
