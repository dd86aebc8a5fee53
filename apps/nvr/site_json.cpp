#include "nvr/site_json.hpp"

#include "nvr/addresses.hpp"
#include "nvr/json_members.hpp"
#include "nvr/secrets.hpp"

namespace vidette::nvr {
namespace {

constexpr std::size_t kMaxPointsBytes = 8192;

Zone zoneIn(const Json& json) {
  if (!json.is_object()) throw UsageError("a line or a zone must be an object");
  Zone zone;
  for (const auto& [key, value] : json.items()) {
    if (key == "name") {
      zone.name = textIn(key, value);
    } else if (key == "points") {
      zone.points = textIn(key, value, kMaxPointsBytes);
    } else if (key == "classes") {
      zone.classes = textsIn(key, value);
    } else if (key == "anchor" && (value == "foot" || value == "center")) {
      zone.foot = value == "foot";
    } else if (key == "dwell_s") {
      zone.dwellSeconds = numberIn(key, value);
    } else if (key == "directions") {
      zone.directions = textsIn(key, value);
    } else {
      refuseMember(key,
                   "is wrong here; expected name, points, classes, an anchor of foot or center, "
                   "dwell_s or directions");
    }
  }
  return zone;
}

std::optional<ClipLength> clipIn(const Json& json) {
  if (json.is_null()) return std::nullopt;
  if (json.size() != 2 || !json.contains("before_s") || !json.contains("after_s"))
    refuseMember("clip", "must have before_s and after_s");
  return ClipLength{numberIn("before_s", json["before_s"]), numberIn("after_s", json["after_s"])};
}

constexpr std::array kRuleTexts{std::pair("name", &Rule::name), std::pair("zone", &Rule::zone),
                                std::pair("line", &Rule::line),
                                std::pair("direction", &Rule::direction)};
constexpr std::array kRuleLists{
    std::pair("classes", &Rule::classes), std::pair("with", &Rule::with),
    std::pair("without", &Rule::without), std::pair("when", &Rule::when)};
constexpr std::array kRuleNumbers{std::pair("for_s", &Rule::seconds),
                                  std::pair("cooldown_s", &Rule::cooldownSeconds),
                                  std::pair("faster_than_kmh", &Rule::fasterThanKmh)};

Rule ruleIn(Json json) {
  constexpr int kMostAtOnce = 100'000;
  if (!json.is_object()) throw UsageError("a rule must be an object");
  Rule rule;
  const auto take = [&](const std::string& key, const Json& otherwise) {
    Json value = json.value(key, otherwise);
    json.erase(key);
    return value;
  };
  for (const auto& [key, member] : kRuleTexts) rule.*member = textIn(key, take(key, ""));
  for (const auto& [key, member] : kRuleLists)
    rule.*member = textsIn(key, take(key, Json::array()));
  for (const auto& [key, member] : kRuleNumbers) rule.*member = numberIn(key, take(key, 0));
  const Json atLeast = take("at_least", 0);
  if (!atLeast.is_number_integer() || atLeast < 0 || atLeast > kMostAtOnce)
    refuseMember("at_least", "must be a whole number from 0 to 100000");
  rule.atLeast = atLeast;
  rule.publish = textsIn("publish", take("publish", Json::array()), kMaxPointsBytes);
  rule.clip = clipIn(take("clip", nullptr));
  if (!json.empty()) refuseMember(json.begin().key(), "is not a known key of a rule");
  return rule;
}

Json jsonOfZones(const std::vector<Zone>& zones) {
  Json list = Json::array();
  for (const Zone& zone : zones)
    list.push_back({{"name", zone.name},
                    {"points", zone.points},
                    {"classes", zone.classes},
                    {"anchor", zone.foot ? "foot" : "center"},
                    {"dwell_s", zone.dwellSeconds},
                    {"directions", zone.directions}});
  return list;
}

Json jsonOfRule(const Rule& rule) {
  Json json;
  for (const auto& [key, member] : kRuleTexts) json[key] = rule.*member;
  for (const auto& [key, member] : kRuleLists) json[key] = rule.*member;
  for (const auto& [key, member] : kRuleNumbers) json[key] = rule.*member;
  json["at_least"] = rule.atLeast;
  json["publish"] = Json::array();
  for (const std::string& url : rule.publish) json["publish"].push_back(jsonOfDestination(url));
  json["clip"] =
      rule.clip ? Json{{"before_s", rule.clip->beforeSeconds}, {"after_s", rule.clip->afterSeconds}}
                : Json();
  return json;
}

}  // namespace

bool applyToSite(const std::string& key, const Json& value, Site& site) {
  if (key == "lines" || key == "zones") {
    std::vector<Zone>& zones = (key == "lines" ? site.lines : site.zones) = {};
    for (const Json& zone : listIn(key, value)) zones.push_back(zoneIn(zone));
  } else if (key == "rules") {
    site.rules.clear();
    for (const Json& rule : listIn(key, value)) site.rules.push_back(ruleIn(rule));
  } else if (key == "ignore") {
    site.ignore = textsIn(key, value, kMaxPointsBytes);
  } else if (key == "ground") {
    site.ground = textIn(key, value, kMaxPointsBytes);
  } else {
    return false;
  }
  return true;
}

Json jsonOfSite(const Site& site) {
  Json rules = Json::array();
  for (const Rule& rule : site.rules) rules.push_back(jsonOfRule(rule));
  return {{"lines", jsonOfZones(site.lines)},
          {"zones", jsonOfZones(site.zones)},
          {"rules", rules},
          {"ignore", site.ignore},
          {"ground", site.ground}};
}

std::string revisionOf(const Site& site) {
  return digestOf(textOf(jsonOfSite(site))).substr(0, 16);
}

}  // namespace vidette::nvr
