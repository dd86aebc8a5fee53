#include "util/yaml_value.hpp"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

struct StartOfDocument final : YAML::EventHandler {
  using Anchor = YAML::anchor_t;
  using Mark = const YAML::Mark&;
  using Style = YAML::EmitterStyle::value;
  using Text = const std::string&;

  void OnDocumentStart(Mark start) override { mark = start; }
  void OnDocumentEnd() override {}
  void OnNull(Mark, Anchor) override {}
  void OnAlias(Mark, Anchor) override {}
  void OnScalar(Mark, Text, Anchor, Text) override {}
  void OnSequenceStart(Mark, Text, Anchor, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, Anchor, Style) override {}
  void OnMapEnd() override {}

  YAML::Mark mark;
};

/// yaml-cpp finds endless empty documents at a stray comma, and LoadAll() would keep them all.
void requireAnEnd(const std::string& text) {
  constexpr int kMaxDocuments = 16;
  std::istringstream input(text);
  YAML::Parser parser(input);
  StartOfDocument events;
  for (int documents = 0; parser.HandleNextDocument(events); ++documents) {
    if (documents == kMaxDocuments)
      throw YAML::ParserException(events.mark, "it has a stray comma, or many documents");
  }
}

/// JSON escapes a letter past U+FFFF as two halves, which yaml-cpp refuses. Lines stay as they are.
std::string withHalvesJoined(const std::string& text) {
  // The JSON parser would take a NUL for the end.
  if (text.find('\0') != std::string::npos || !nlohmann::json::accept(text)) return text;
  constexpr std::size_t kPairBytes = 12;
  std::string joined;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escapes = text[at] == '\\';
    if (escapes && text[at + 1] == 'u' &&
        std::stoi(text.substr(at + 2, 4), nullptr, 16) >> 10 == 0x36) {
      joined += nlohmann::json::parse('"' + text.substr(at, kPairBytes) + '"').get<std::string>();
      at += kPairBytes - 1;
    } else {
      joined += text[at];
      if (escapes) joined += text[++at];
    }
  }
  return joined;
}

}  // namespace

YamlValue::YamlValue(const YAML::Node& node, std::string origin, std::string key, int line)
    : node_(std::make_shared<YAML::Node>(node)),
      origin_(std::move(origin)),
      key_(std::move(key)),
      line_(line) {}

YamlValue YamlValue::parse(const std::string& text, const std::string& origin) {
  if (text.size() > kMaxBytes) fail<UsageError>(origin, " is larger than 1 MiB");
  try {
    const std::string yaml = withHalvesJoined(text);
    requireAnEnd(yaml);
    std::vector<YAML::Node> documents = YAML::LoadAll(yaml);
    while (!documents.empty() && documents.back().IsNull()) documents.pop_back();
    if (documents.size() != 1)
      fail<UsageError>(origin, " has ", documents.size(), " YAML documents; expected one");
    return {documents[0], origin, "the content", 1};
  } catch (const YAML::Exception& error) {
    fail<UsageError>(origin, ", line ", error.mark.line + 1, " is not valid YAML: ", error.msg);
  }
}

bool YamlValue::isMap() const {
  return node_->IsMap();
}

bool YamlValue::isList() const {
  return node_->IsSequence();
}

bool YamlValue::isOff() const {
  if (!node_->IsScalar()) return isList() && node_->size() == 0;
  const std::string word = lowercase(trim(text()));
  return node_->Tag() != "!" && (word == "false" || word == "off");
}

void YamlValue::read(const std::vector<Field>& fields) const {
  std::vector<std::string> keys;
  for (const Field& field : fields) keys.push_back(field.key);
  constexpr std::size_t kMaxKeys = 100;
  for (const YamlValue& member : members(kMaxKeys)) {
    const auto field = std::ranges::find(fields, member.key_, &Field::key);
    if (field == fields.end())
      member.refuse(concat("there is no key '", excerpt(member.key_), "' here. The nearest is '",
                           nearestTo(member.key_, keys), "', of ", join(keys)));
    field->read(member);
  }
}

std::vector<YamlValue> YamlValue::members(std::size_t most) const {
  if (!isMap()) expected("keys with values");
  if (node_->size() > most) expected(concat("at most ", most, " keys"));
  std::vector<YamlValue> members;
  std::set<std::string> seen;
  for (const auto& entry : *node_) {
    members.push_back({entry.second, origin_, entry.first.Scalar(), entry.first.Mark().line + 1});
    if (members.back().key_.empty()) members.back().refuse("a key is not a name");
    if (!seen.insert(members.back().key_).second)
      members.back().refuse(concat("'", excerpt(members.back().key_), "' is given twice"));
  }
  return members;
}

std::vector<YamlValue> YamlValue::items(std::size_t most) const {
  if (!isList()) return {*this};
  if (node_->size() > most) expected(concat("at most ", most, " items"));
  std::vector<YamlValue> items;
  for (const YAML::Node& item : *node_)
    items.push_back({item, origin_, key_, item.IsNull() ? line_ : item.Mark().line + 1});
  return items;
}

std::string YamlValue::text() const {
  constexpr std::size_t kMaxLength = 8192;
  if (!node_->IsScalar()) expected("one value");
  const std::string& raw = node_->Scalar();
  if (raw.size() > kMaxLength || raw.find('\0') != std::string::npos)
    expected("text of at most 8192 bytes");
  std::string text;
  for (std::size_t at = 0; at < raw.size(); ++at) {
    if (raw.compare(at, 3, "$${") == 0) {
      text += raw[++at];
    } else if (raw.compare(at, 2, "${") != 0) {
      text += raw[at];
    } else {
      const std::size_t end = raw.find('}', at);
      if (end == std::string::npos) expected("a } after ${");
      const std::string inside = raw.substr(at + 2, end - at - 2);
      const std::size_t fallback = inside.find(":-");
      const char* value = std::getenv(inside.substr(0, fallback).c_str());
      if (value == nullptr && fallback == std::string::npos)
        refuse(concat("the environment variable ", excerpt(inside), " is not set"));
      text += fallback == std::string::npos || (value != nullptr && *value != 0)
                  ? value
                  : inside.substr(fallback + 2);
      at = end;
    }
  }
  return text;
}

std::vector<std::string> YamlValue::names(std::size_t most) const {
  std::vector<std::string> names;
  for (const YamlValue& item : items(most)) {
    const std::string text = item.text();
    for (const std::string_view name :
         isList() ? std::vector<std::string_view>{text} : split(text, ',')) {
      if (!trim(name).empty()) names.emplace_back(trim(name));
    }
  }
  if (names.empty()) expected("a name");
  return names;
}

bool YamlValue::boolean() const {
  const std::string word = lowercase(trim(text()));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word != "false" && word != "no" && word != "off") expected("true or false");
  return false;
}

double YamlValue::number(double least, double most) const {
  const double value = parseNumber(trim(text())).value_or(NAN);
  if (!(value >= least && value <= most)) expected(concat("a number from ", least, " to ", most));
  return value;
}

int YamlValue::integer(int least, int most) const {
  const double value = number(least, most);
  if (value != std::floor(value)) expected("a whole number");
  return static_cast<int>(value);
}

double YamlValue::seconds() const {
  static const std::map<std::string, double> kUnits{
      {"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  return quantity(kUnits, "a duration like 500ms, 3s, 5m or 1h");
}

std::uint64_t YamlValue::bytes() const {
  static const std::map<std::string, double> kUnits{
      {"mb", 1e6}, {"gb", 1e9}, {"tb", 1e12}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  const double count = trim(text()) == "0" ? 0 : quantity(kUnits, "a size like 500MB or 2GiB");
  if (count > 1e18) expected("at most a million TB");
  return static_cast<std::uint64_t>(count);
}

double YamlValue::quantity(const std::map<std::string, double>& units, const char* what) const {
  const std::string whole = lowercase(trim(text()));
  const std::size_t digits = whole.find_last_of("0123456789") + 1;
  const auto unit = units.find(std::string(trim(whole.substr(digits))));
  const double count = parseNumber(whole.substr(0, digits)).value_or(-1);
  if (unit == units.end() || count < 0) expected(what);
  return count * unit->second;
}

void YamlValue::verify(const std::function<void()>& check) const {
  try {
    check();
  } catch (const Error& error) {
    refuse(error.what());
  }
}

void YamlValue::refuse(const std::string& problem) const {
  fail<UsageError>(origin_, ", line ", line_, ": ", problem);
}

void YamlValue::expected(const std::string& what) const {
  const std::string found = node_->IsScalar() ? "'" + excerpt(node_->Scalar()) + "'"
                            : isMap()         ? "a group of keys"
                            : isList()        ? "a list"
                                              : "empty";
  refuse(concat(excerpt(key_), " is ", found, "; expected ", what));
}

}  // namespace vidette
