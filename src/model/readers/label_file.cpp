#include "model/readers/label_file.hpp"

#include <algorithm>

#include "model/readers/label_text.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

void addEntry(const JsonValue& entry, LabelsById& labels) {
  const JsonValue id = entry[entry["index"] ? "index" : "id"];
  const JsonValue color = entry[entry["colour"] ? "colour" : "color"];
  labels.add(id.isString() ? id.string() : id.dump(),
             entry[entry["name"] ? "name" : "label"].text(), color ? color.string() : "");
}

/// The names in a file that holds more than names.
JsonValue namesIn(const JsonValue& json) {
  if (!json.isObject()) return json;
  if (json["output_postproc"].isArray() && !json["output_postproc"].items().empty()) {
    return json["output_postproc"].items().front()["labels"];
  }
  for (const char* key : {"names", "labels", "id2label", "categories"}) {
    if (json[key]) return json[key];
  }
  return json;
}

bool looksLikeJson(std::string_view text) {
  while (text.starts_with("//")) text = trim(text.substr(std::min(text.find('\n'), text.size())));
  if (text.starts_with('{')) return true;
  // "[background]" is a name.
  return text.starts_with('[') && trim(text.substr(1)).find_first_of("\"{]") == 0;
}

}  // namespace

Labels labelsFrom(const JsonValue& json) {
  LabelsById labels(json.origin());
  if (json.isObject()) {
    const std::vector<std::string> keys = json.keys();
    // A vocabulary goes from names to ids.
    const bool reversed =
        std::ranges::all_of(keys, [&](const std::string& key) { return json[key].isNumber(); }) &&
        !std::ranges::all_of(keys,
                             [](const std::string& key) { return parseNumber(key).has_value(); });
    for (const std::string& key : keys) {
      const std::string value = json[key].text();
      labels.add(reversed ? value : key, reversed ? key : value, "");
    }
    return std::move(labels).finish();
  }
  const std::vector<JsonValue> items = json.items();
  if (items.size() > kMaxClasses) json.refuse(concat("at most ", kMaxClasses, " names"));
  Labels listed;
  for (const JsonValue& item : items) {
    if (items.front().isObject()) {
      addEntry(item, labels);
    } else {
      listed.names.push_back(item.text());
    }
  }
  return listed.names.empty() ? std::move(labels).finish() : listed;
}

Labels parseLabels(const std::string& text, const std::string& origin) {
  if (std::ranges::count(text, '\n') > std::ptrdiff_t{10} * kMaxClasses) {
    fail(origin, " has more than ", 10 * kMaxClasses, " lines");
  }
  if (trim(text).starts_with("```"))
    fail(origin, " starts with a Markdown fence. Remove the lines of ```.");
  Labels labels;
  if (looksLikeJson(trim(text))) {
    labels = labelsFrom(namesIn(JsonValue::parse(text, origin)));
  } else if (text.starts_with("names:") || text.find("\nnames:") != std::string::npos) {
    labels = labelsFrom(JsonValue::parseYaml(text, origin)["names"]);
  } else {
    labels = parseLabelText(text, origin);
  }
  // Qualcomm's face recogniser comes with an empty list, for nobody enrolled.
  if (std::ranges::all_of(labels.names, &std::string::empty) && trim(text) != "[]")
    fail(origin, " is empty: it names no class");
  if (labels.names.size() > kMaxClasses) fail(origin, " has more than ", kMaxClasses, " names");
  return labels;
}

Labels readLabels(const std::filesystem::path& path) {
  std::error_code absent;
  if (const std::optional<Labels> known = Labels::builtIn(path.native());
      known && !std::filesystem::is_regular_file(path, absent))
    return *known;
  return parseLabels(readTextFile(path, "label file"), path.string());
}

}  // namespace vidette
