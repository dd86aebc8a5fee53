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

}  // namespace

JsonValue::JsonValue(std::shared_ptr<const nlohmann::json> value, std::string origin,
                     std::string key)
    : value_(std::move(value)), origin_(std::move(origin)), key_(std::move(key)) {}

JsonValue JsonValue::parse(std::string_view text, const std::string& origin) {
  // The parser's own callback would take quadratic time on a long list of objects.
  if (depthOf(text) > kMaxDepth) fail(origin, " is nested more than ", kMaxDepth, " deep");
  try {
    return {std::make_shared<nlohmann::json>(nlohmann::json::parse(text, nullptr, true, true)),
            origin, ""};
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
  return value_ && !value_->is_null();
}

JsonValue JsonValue::operator[](const std::string& key) const {
  if (*this && !isObject()) refuse("an object");
  const bool present = *this && value_->contains(key);
  return {{value_, present ? &value_->at(key) : nullptr},
          origin_,
          key_.empty() ? key : key_ + "." + key};
}

bool JsonValue::isObject() const {
  return value_ && value_->is_object();
}

bool JsonValue::isArray() const {
  return value_ && value_->is_array();
}

bool JsonValue::isString() const {
  return value_ && value_->is_string();
}

bool JsonValue::isNumber() const {
  return value_ && value_->is_number();
}

std::vector<std::string> JsonValue::keys() const {
  if (!isObject()) refuse("an object");
  std::vector<std::string> keys;
  for (const auto& item : value_->items()) keys.push_back(item.key());
  return keys;
}

std::vector<JsonValue> JsonValue::items() const {
  if (!isArray()) refuse("a list");
  std::vector<JsonValue> items;
  for (const nlohmann::json& item : *value_) {
    items.push_back({{value_, &item}, origin_, key_ + "[" + std::to_string(items.size()) + "]"});
  }
  return items;
}

std::string JsonValue::string() const {
  if (!isString()) refuse("text in quotes");
  return value_->get<std::string>();
}

bool JsonValue::boolean() const {
  if (!value_ || !value_->is_boolean()) refuse("true or false");
  return value_->get<bool>();
}

double JsonValue::number() const {
  if (!isNumber() || !std::isfinite(value_->get<float>())) refuse("a number");
  return value_->get<double>();
}

int JsonValue::integer(int least, int most) const {
  const double value = isNumber() ? value_->get<double>() : NAN;
  if (!(value >= least && value <= most && value == std::floor(value))) {
    refuse(concat("a whole number from ", least, " to ", most));
  }
  return static_cast<int>(value);
}

std::string JsonValue::text() const {
  return isNumber() || (value_ && value_->is_boolean()) ? dump() : string();
}

float JsonValue::between(double least, double most) const {
  if (!isNumber() || number() < least || number() > most)
    refuse(concat("a number from ", least, " to ", most));
  return static_cast<float>(number());
}

std::vector<float> JsonValue::numbers(std::size_t count) const {
  if (!isArray() || value_->size() != count) refuse(concat("a list of ", count, " numbers"));
  std::vector<float> values;
  for (const JsonValue& item : items()) values.push_back(static_cast<float>(item.number()));
  return values;
}

void JsonValue::allowOnly(const std::vector<std::string>& known) const {
  if (!*this) return;
  for (const std::string& key : keys()) {
    if (std::ranges::count(known, key) == 0)
      fail(origin_, ": ", key_, " has the key '", excerpt(key), "'; expected ", join(known));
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
  return value_ ? value_->dump(2, ' ', false, nlohmann::json::error_handler_t::replace) : "null";
}

void JsonValue::refuse(std::string_view expected) const {
  fail(origin_, ": ", key_.empty() ? "the content" : key_, " is ",
       value_ ? excerpt(value_->dump(-1, ' ', false, nlohmann::json::error_handler_t::replace))
              : "missing",
       "; expected ", expected);
}

}  // namespace vidette
