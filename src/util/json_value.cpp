#include "util/json_value.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {

namespace {

int depthOf(std::string_view text) {
  int depth = 0;
  int deepest = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '[' || text[i] == '{') deepest = std::max(deepest, ++depth);
    if (text[i] == ']' || text[i] == '}') --depth;
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"';) i += text[i] == '\\' ? 2 : 1;
    } else if (text[i] == '/') {
      i = std::min(
          text.substr(i).starts_with("/*") ? text.find("*/", i + 2) + 1 : text.find('\n', i),
          text.size());
      if (i == 0) break;  // The comment never ends.
    }
  }
  return deepest;
}

std::optional<std::string> wayTo(const nlohmann::json* target, const nlohmann::json& from) {
  if (&from == target) return "";
  if (!from.is_structured()) return std::nullopt;
  for (const auto& item : from.items()) {
    if (const auto rest = wayTo(target, item.value()))
      return (from.is_array() ? "[" + item.key() + "]" : "." + item.key()) + *rest;
  }
  return std::nullopt;
}

}  // namespace

struct JsonValue::Document {
  nlohmann::json root;
  std::string origin;
};

JsonValue::JsonValue(std::shared_ptr<const Document> document, const nlohmann::json* value,
                     std::string absentKey)
    : document_(std::move(document)), nearest_(value), absentKey_(std::move(absentKey)) {}

JsonValue JsonValue::rootOf(nlohmann::json root, const std::string& origin) {
  const auto document = std::make_shared<const Document>(std::move(root), origin);
  return {document, &document->root};
}

const std::string& JsonValue::origin() const {
  return document_->origin;
}

std::string JsonValue::key() const {
  const std::string way =
      wayTo(nearest_, document_->root).value_or("") + (absentKey_.empty() ? "" : "." + absentKey_);
  return way.starts_with('.') ? way.substr(1) : way;
}

JsonValue JsonValue::parse(std::string_view text, const std::string& origin) {
  // The parser's own callback would take quadratic time on a long list of objects.
  if (depthOf(text) > kMaxDepth) fail(origin, " is nested more than ", kMaxDepth, " deep");
  try {
    return rootOf(nlohmann::json::parse(text, nullptr, true, true), origin);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    constexpr std::size_t kMaxLength = 300;
    fail(origin, " is not valid JSON: ", validUtf8(what.substr(what.find(' ') + 1, kMaxLength)));
  }
}

JsonValue JsonValue::read(const std::filesystem::path& path, std::string_view role) {
  return parse(readTextFile(path, role), path.string());
}

JsonValue::operator bool() const {
  return value() && !value()->is_null();
}

JsonValue JsonValue::operator[](std::string_view key) const {
  if (!*this)
    return {document_, nearest_, (absentKey_.empty() ? "" : absentKey_ + ".") + std::string(key)};
  if (!isObject()) refuse("an object");
  const auto member = nearest_->find(key);
  if (member != nearest_->end()) return {document_, &*member};
  return {document_, nearest_, key.empty() ? "''" : std::string(key)};
}

bool JsonValue::isObject() const {
  return value() && value()->is_object();
}

bool JsonValue::isArray() const {
  return value() && value()->is_array();
}

bool JsonValue::isString() const {
  return value() && value()->is_string();
}

bool JsonValue::isNumber() const {
  return value() && value()->is_number();
}

std::vector<std::string> JsonValue::keys() const {
  if (!isObject()) refuse("an object");
  std::vector<std::string> keys;
  for (const auto& item : value()->items()) keys.push_back(item.key());
  return keys;
}

std::vector<JsonValue> JsonValue::items() const {
  if (!isArray()) refuse("a list");
  std::vector<JsonValue> items;
  items.reserve(value()->size());
  for (const nlohmann::json& item : *value()) items.push_back({document_, &item});
  return items;
}

std::string JsonValue::string() const {
  if (!isString()) refuse("text in quotes");
  return value()->get<std::string>();
}

bool JsonValue::boolean() const {
  if (!value() || !value()->is_boolean()) refuse("true or false");
  return value()->get<bool>();
}

double JsonValue::number() const {
  if (!isNumber() || !std::isfinite(value()->get<float>())) refuse("a number");
  return value()->get<double>();
}

std::int64_t JsonValue::whole() const {
  if (!(std::abs(number()) < 9.2e18)) refuse("a whole number");
  return value()->get<std::int64_t>();
}

int JsonValue::integer(int least, int most) const {
  const double given = isNumber() ? value()->get<double>() : NAN;
  if (!(given >= least && given <= most && given == std::floor(given))) {
    refuse(concat("a whole number from ", least, " to ", most));
  }
  return static_cast<int>(given);
}

std::string JsonValue::text() const {
  return isNumber() || (value() && value()->is_boolean()) ? dump() : string();
}

float JsonValue::between(double least, double most) const {
  if (!isNumber() || number() < least || number() > most)
    refuse(concat("a number from ", least, " to ", most));
  return static_cast<float>(number());
}

std::vector<float> JsonValue::numbers(std::size_t count) const {
  if (!isArray() || value()->size() != count) refuse(concat("a list of ", count, " numbers"));
  std::vector<float> values;
  for (const JsonValue& item : items()) values.push_back(static_cast<float>(item.number()));
  return values;
}

void JsonValue::allowOnly(const std::vector<std::string>& known) const {
  if (!*this) return;
  for (const std::string& name : keys()) {
    if (std::ranges::count(known, name) == 0)
      fail(origin(), ": ", key(), " has the key '", excerpt(name), "'; expected ", join(known));
  }
}

std::array<float, 3> JsonValue::triple() const {
  const std::vector<JsonValue> values = isArray() ? items() : std::vector{*this};
  if (values.size() != 1 && values.size() != 3) refuse("one number or three");
  std::array<float, 3> triple{};
  for (std::size_t i = 0; i < 3; ++i) {
    triple[i] = static_cast<float>(values[i % values.size()].number());
  }
  return triple;
}

std::string JsonValue::dump() const {
  return value() ? value()->dump(2, ' ', false, nlohmann::json::error_handler_t::replace) : "null";
}

void JsonValue::refuse(std::string_view expected) const {
  fail(origin(), ": ", key().empty() ? "the content" : key(), " is ",
       value() ? excerpt(value()->dump(-1, ' ', false, nlohmann::json::error_handler_t::replace))
               : "missing",
       "; expected ", expected);
}

}  // namespace vidette
