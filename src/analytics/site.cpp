#include "analytics/site.hpp"

#include <algorithm>
#include <set>

#include "analytics/outline.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxOfAKind = 64;

void checkSeconds(double seconds, const std::string& what) {
  if (!(seconds >= 0 && seconds <= kMaxSeconds))
    fail<UsageError>(what, " is ", seconds, " s; expected from 0 to a year");
}

void checkZone(const Zone& zone, bool line) {
  const std::string what = concat(line ? "the line '" : "the zone '", excerpt(zone.name), "'");
  Outline(zone.points, line, what).in({});
  checkSeconds(zone.dwellSeconds, "the dwell time of " + what);
}

void checkRule(const Rule& rule, const Site& site) {
  const std::string what = concat("the rule '", excerpt(rule.name), "'");
  std::vector<std::string> zones;
  for (const Zone& zone : site.zones) zones.push_back(zone.name);
  if (!rule.zone.empty() && std::ranges::count(zones, rule.zone) == 0)
    fail<UsageError>(
        what, " names the zone '", excerpt(rule.zone), "', but ",
        zones.empty() ? "there is none" : "the nearest is '" + nearestTo(rule.zone, zones) + "'");
  checkSeconds(rule.seconds, "the duration of " + what);
  checkSeconds(rule.cooldownSeconds, "the cooldown of " + what);
}

Zone zoneFrom(const YamlValue& value, bool line) {
  Zone zone{.name = value.key()};
  std::vector<YamlValue::Field> fields{
      {"points", [&](const YamlValue& own) { zone.points = pointsFrom(own); }},
      {"classes", [&](const YamlValue& own) { zone.classes = own.names(); }},
      {"anchor", [&](const YamlValue& own) {
         zone.foot = own.text() == "foot";
         if (!zone.foot && own.text() != "center" && own.text() != "centre")
           own.refuse("the anchor is neither center nor foot");
       }}};
  if (!line)
    fields.push_back({"dwell", [&](const YamlValue& own) { zone.dwellSeconds = own.seconds(); }});
  if (value.isMap()) {
    value.read(fields);
  } else {
    zone.points = pointsFrom(value);
  }
  if (zone.points.empty()) value.refuse(concat("'", excerpt(zone.name), "' has no points"));
  value.verify([&] { checkZone(zone, line); });
  return zone;
}

Rule ruleFrom(const YamlValue& value) {
  Rule rule{.name = value.key()};
  value.read({{"classes", [&](const YamlValue& own) { rule.classes = own.names(); }},
              {"zone", [&](const YamlValue& own) { rule.zone = own.text(); }},
              {"with", [&](const YamlValue& own) { rule.with = own.names(); }},
              {"without", [&](const YamlValue& own) { rule.without = own.names(); }},
              {"for", [&](const YamlValue& own) { rule.seconds = own.seconds(); }},
              {"cooldown", [&](const YamlValue& own) { rule.cooldownSeconds = own.seconds(); }}});
  return rule;
}

template <typename Item>
void checkNames(const std::vector<Item>& items, const char* kind, std::set<std::string>& taken) {
  if (items.size() > kMaxOfAKind)
    fail<UsageError>("there are ", items.size(), " ", kind, "s; expected at most ", kMaxOfAKind);
  for (const Item& item : items) {
    constexpr std::size_t kMaxName = 200;
    if (item.name.empty() || item.name.size() > kMaxName)
      fail<UsageError>("a ", kind, " needs a name of 1 to ", kMaxName, " bytes");
    if (!taken.insert(item.name).second)
      fail<UsageError>("the name '", excerpt(item.name), "' of a ", kind, " is used twice");
  }
}

}  // namespace

std::string pointsFrom(const YamlValue& value) {
  constexpr std::size_t kMaxCoordinates = 512;
  std::vector<std::string> pieces;
  for (const YamlValue& item : value.items(kMaxCoordinates)) {
    if (item.isList() && item.items(2).size() != 2) item.refuse("a point is not [x, y]");
    for (const YamlValue& coordinate : item.items(2)) pieces.push_back(coordinate.text());
  }
  return join(pieces, ",");
}

bool isEmpty(const Site& site) {
  return site.lines.empty() && site.zones.empty() && site.rules.empty() &&
         site.stationarySeconds == 0;
}

Site combined(Site site, const Site& more) {
  site.lines.insert(site.lines.end(), more.lines.begin(), more.lines.end());
  site.zones.insert(site.zones.end(), more.zones.begin(), more.zones.end());
  site.rules.insert(site.rules.end(), more.rules.begin(), more.rules.end());
  if (more.stationarySeconds != 0) site.stationarySeconds = more.stationarySeconds;
  return site;
}

void check(const Site& site) {
  std::set<std::string> places;
  std::set<std::string> rules;
  checkNames(site.lines, "line", places);
  checkNames(site.zones, "zone", places);
  checkNames(site.rules, "rule", rules);
  for (const Zone& line : site.lines) checkZone(line, true);
  for (const Zone& zone : site.zones) checkZone(zone, false);
  for (const Rule& rule : site.rules) checkRule(rule, site);
  checkSeconds(site.stationarySeconds, "the stationary time");
}

std::vector<YamlValue::Field> SiteReader::fields() {
  const auto into = [](std::vector<Zone>& zones, bool line) {
    return [&zones, line](const YamlValue& all) {
      for (const YamlValue& one : all.members(kMaxOfAKind)) zones.push_back(zoneFrom(one, line));
    };
  };
  return {
      {"lines", into(site_.lines, true)},
      {"zones", into(site_.zones, false)},
      {"rules",
       [this](const YamlValue& all) {
         rulePlaces_ = all.members(kMaxOfAKind);
         for (const YamlValue& one : rulePlaces_) site_.rules.push_back(ruleFrom(one));
       }},
      {"stationary", [this](const YamlValue& own) { site_.stationarySeconds = own.seconds(); }}};
}

Site SiteReader::finish(const Site& around) const {
  const Site whole = combined(around, site_);
  for (std::size_t i = 0; i < rulePlaces_.size(); ++i)
    rulePlaces_[i].verify([&] { checkRule(site_.rules[i], whole); });
  return site_;
}

}  // namespace vidette
