#include "analytics/site_reader.hpp"

#include <algorithm>
#include <cmath>

#include "analytics/ground.hpp"
#include "analytics/outline.hpp"
#include "analytics/schedule.hpp"
#include "analytics/site.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxCoordinates = 512;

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
  if (line) {
    fields.push_back({"directions", [&](const YamlValue& own) { zone.directions = own.names(); }});
  } else {
    fields.push_back({"dwell", [&](const YamlValue& own) { zone.dwellSeconds = own.seconds(); }});
  }
  if (value.isMap()) {
    value.read(fields);
  } else {
    zone.points = pointsFrom(value);
  }
  if (zone.points.empty()) value.refuse(concat("'", excerpt(zone.name), "' has no points"));
  value.verify([&] { checkZone(zone, line); });
  return zone;
}

std::vector<std::string> textsFrom(const YamlValue& value) {
  std::vector<std::string> texts;
  for (const YamlValue& item : value.items(kMaxOfAKind)) texts.push_back(item.text());
  return texts;
}

std::string scheduleFrom(const YamlValue& value) {
  std::vector<std::string> words;
  const auto add = [&](const YamlValue& own) { words.push_back(join(textsFrom(own), " ")); };
  if (value.isMap()) {
    value.read({{"days", add}, {"hours", add}, {"time-zone", add}});
  } else {
    words.push_back(value.text());
  }
  value.verify([&] { Schedule(join(words, " ")).holds(0); });
  return join(words, " ");
}

ClipLength clipFrom(const YamlValue& value) {
  ClipLength clip;
  if (value.isOff()) return {0, 0};
  if (!value.isMap())
    return lowercase(value.text()) == "true" ? clip : ClipLength{value.seconds(), value.seconds()};
  value.read({{"before", [&](const YamlValue& own) { clip.beforeSeconds = own.seconds(); }},
              {"after", [&](const YamlValue& own) { clip.afterSeconds = own.seconds(); }}});
  return clip;
}

Rule ruleFrom(const YamlValue& value) {
  Rule rule{.name = value.key()};
  const auto speed = [&](const YamlValue& own) {
    rule.fasterThanKmh =
        own.quantity({{"", 1}, {"km/h", 1}, {"kmh", 1}, {"mph", 1.609344}, {"m/s", 3.6}},
                     "a speed like 50 (km/h), 30mph or 2m/s");
  };
  const auto when = [&](const YamlValue& all) {
    for (const YamlValue& own : all.items(kMaxOfAKind)) rule.when.push_back(scheduleFrom(own));
  };
  value.read({{"classes", [&](const YamlValue& own) { rule.classes = own.names(); }},
              {"zone", [&](const YamlValue& own) { rule.zone = own.text(); }},
              {"with", [&](const YamlValue& own) { rule.with = own.names(); }},
              {"without", [&](const YamlValue& own) { rule.without = own.names(); }},
              {"for", [&](const YamlValue& own) { rule.seconds = own.seconds(); }},
              {"cooldown", [&](const YamlValue& own) { rule.cooldownSeconds = own.seconds(); }},
              {"line", [&](const YamlValue& own) { rule.line = own.text(); }},
              {"direction", [&](const YamlValue& own) { rule.direction = own.text(); }},
              {"at-least", [&](const YamlValue& own) { rule.atLeast = own.integer(1, 100'000); }},
              {"faster-than", speed},
              {"when", when},
              {"publish", [&](const YamlValue& own) { rule.publish = textsFrom(own); }},
              {"clip", [&](const YamlValue& own) { rule.clip = clipFrom(own); }}});
  return rule;
}

/// From text, or a list whose items are text or a pair of points.
std::string groundFrom(const YamlValue& value) {
  std::vector<std::string> marks;
  for (const YamlValue& item : value.items(kMaxOfAKind)) {
    std::vector<std::string> sides;
    for (const YamlValue& side : item.items(2)) sides.push_back(pointsFrom(side));
    marks.push_back(join(sides, "="));
  }
  value.verify([&] { Ground::check(join(marks, " ")); });
  return join(marks, " ");
}

}  // namespace

std::string pointsFrom(const YamlValue& value) {
  std::vector<std::string> pieces;
  for (const YamlValue& item : value.items(kMaxCoordinates)) {
    if (item.isList() && item.items(2).size() != 2) item.refuse("a point is not [x, y]");
    for (const YamlValue& coordinate : item.items(2)) pieces.push_back(coordinate.text());
  }
  return join(pieces, ",");
}

std::vector<std::string> polygonsFrom(const YamlValue& value, std::size_t most) {
  std::vector<std::string> polygons;
  for (const YamlValue& item : value.items(kMaxCoordinates)) polygons.push_back(pointsFrom(item));
  const auto isPointOrLess = [](const std::string& own) {
    return std::ranges::count(own, ',') < 2;
  };
  if (!polygons.empty() && std::ranges::all_of(polygons, isPointOrLess)) return {pointsFrom(value)};
  if (polygons.size() > most) value.expected(concat("at most ", most, " items"));
  return polygons;
}

std::vector<YamlValue::Field> SiteReader::fields() {
  const auto into = [](std::vector<Zone>& zones, bool line) {
    return [&zones, line](const YamlValue& all) {
      for (const YamlValue& one : all.members(kMaxOfAKind)) zones.push_back(zoneFrom(one, line));
    };
  };
  const auto rules = [this](const YamlValue& all) {
    rulePlaces_ = all.members(kMaxOfAKind);
    for (const YamlValue& one : rulePlaces_) site_.rules.push_back(ruleFrom(one));
  };
  const auto ignore = [this](const YamlValue& all) {
    site_.ignore = polygonsFrom(all, kMaxOfAKind);
    all.verify([&] { check(Site{.ignore = site_.ignore}); });
  };
  return {{"lines", into(site_.lines, true)},
          {"zones", into(site_.zones, false)},
          {"rules", rules},
          {"stationary", [this](const YamlValue& own) { site_.stationarySeconds = own.seconds(); }},
          {"ignore", ignore},
          {"ground", [this](const YamlValue& own) { site_.ground = groundFrom(own); }}};
}

Site SiteReader::finish(const Site& around) const {
  const Site whole = combined(around, site_);
  for (std::size_t i = 0; i < rulePlaces_.size(); ++i)
    rulePlaces_[i].verify([&] { checkRule(site_.rules[i], whole); });
  return site_;
}

}  // namespace vidette
