#include "analytics/site.hpp"

#include <algorithm>
#include <set>

#include "analytics/ground.hpp"
#include "analytics/outline.hpp"
#include "analytics/schedule.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxName = 200;
constexpr const char* kIgnoredArea = "an area to ignore";

std::string titleOf(const char* kind, const std::string& name) {
  return concat("the ", kind, " '", excerpt(name), "'");
}

void checkSeconds(double seconds, const std::string& what) {
  if (!(seconds >= 0 && seconds <= kMaxSeconds))
    fail<UsageError>(what, " is ", seconds, " s; expected from 0 to a year");
}

const Zone& shapeNamed(const std::string& name, const std::vector<Zone>& shapes, const char* kind,
                       const std::string& user) {
  std::vector<std::string> names;
  for (const Zone& shape : shapes) {
    if (shape.name == name) return shape;
    names.push_back(shape.name);
  }
  fail<UsageError>(
      user, " names ", titleOf(kind, name), ", but ",
      names.empty() ? "there is none" : "the nearest is '" + nearestTo(name, names) + "'");
}

void checkCrossingRule(const Rule& rule, const Site& site, const std::string& what) {
  std::vector<std::string> directions = shapeNamed(rule.line, site.lines, "line", what).directions;
  directions.insert(directions.end(), {"in", "out"});
  if (!rule.direction.empty() && std::ranges::count(directions, rule.direction) == 0)
    fail<UsageError>(what, " has the direction '", excerpt(rule.direction), "'; expected one of ",
                     join(directions));
  if (rule.atLeast != 0 || rule.seconds != 0)
    fail<UsageError>(what, " fires at the moment of a line crossing, so it cannot have '",
                     rule.atLeast != 0 ? "at-least" : "for", "'");
}

template <typename Item>
void checkNames(const std::vector<Item>& items, const char* kind, std::set<std::string>& taken) {
  if (items.size() > kMaxOfAKind)
    fail<UsageError>("there are ", items.size(), " ", kind, "s; expected at most ", kMaxOfAKind);
  for (const Item& item : items) {
    if (item.name.empty() || item.name.size() > kMaxName)
      fail<UsageError>("a ", kind, " needs a name of 1 to ", kMaxName, " bytes");
    if (!taken.insert(item.name).second)
      fail<UsageError>("the name '", excerpt(item.name), "' of a ", kind, " is used twice");
  }
}

}  // namespace

bool needsTracks(const Site& site) {
  return site != Site{.ignore = site.ignore};
}

bool isEmpty(const Site& site) {
  return site == Site{};
}

Site combined(Site site, const Site& more) {
  const auto append = [](const auto& from, auto& to) {
    to.insert(to.end(), from.begin(), from.end());
  };
  append(more.lines, site.lines);
  append(more.zones, site.zones);
  append(more.rules, site.rules);
  append(more.ignore, site.ignore);
  if (more.stationarySeconds != 0) site.stationarySeconds = more.stationarySeconds;
  if (!more.ground.empty()) site.ground = more.ground;
  return site;
}

std::optional<ClipLength> clipLengthOf(const Rule& rule) {
  if (rule.clip == ClipLength{0, 0}) return std::nullopt;
  return rule.clip.value_or(ClipLength{});
}

std::vector<std::pair<std::string, std::vector<std::string>>> classesNamedBy(const Site& site) {
  std::vector<std::pair<std::string, std::vector<std::string>>> lists;
  for (const Zone& line : site.lines) lists.emplace_back(titleOf("line", line.name), line.classes);
  for (const Zone& zone : site.zones) lists.emplace_back(titleOf("zone", zone.name), zone.classes);
  for (const Rule& rule : site.rules) {
    for (const auto* names : {&rule.classes, &rule.with, &rule.without})
      lists.emplace_back(titleOf("rule", rule.name), *names);
  }
  return lists;
}

void checkZone(const Zone& zone, bool line) {
  const std::string what = titleOf(line ? "line" : "zone", zone.name);
  Outline(zone.points, line, what).in({});
  checkSeconds(zone.dwellSeconds, "the dwell time of " + what);
  const std::vector<std::string>& names = zone.directions;
  const auto isFit = [](const std::string& name) {
    return !name.empty() && name.size() <= kMaxName;
  };
  if (!names.empty() && !(line && names.size() == 2 && std::ranges::all_of(names, isFit) &&
                          names[0] != names[1] && names[0] != "out" && names[1] != "in"))
    fail<UsageError>(what, " has the directions '", excerpt(join(names)),
                     "'; expected two different names on a line: one for in, then one for out");
}

void checkRule(const Rule& rule, const Site& site) {
  const std::string what = titleOf("rule", rule.name);
  if (!rule.zone.empty()) shapeNamed(rule.zone, site.zones, "zone", what);
  if (!rule.line.empty()) checkCrossingRule(rule, site, what);
  if (rule.line.empty() && !rule.direction.empty())
    fail<UsageError>(what, " has a direction, but no line");
  checkSeconds(rule.seconds, "the duration of " + what);
  checkSeconds(rule.cooldownSeconds, "the cooldown of " + what);
  if (rule.atLeast < 0 || !(rule.fasterThanKmh >= 0))
    fail<UsageError>(what, " has a count or a speed below 0");
  if (rule.fasterThanKmh > 0 && site.ground.empty())
    fail<UsageError>(what, " has 'faster-than', and speeds need 'ground'");
  if (rule.when.size() > kMaxOfAKind || rule.publish.size() > 8)
    fail<UsageError>(what, " has over ", kMaxOfAKind, " times in 'when', or over 8 destinations");
  for (const std::string& text : rule.when) Schedule(text).holds(0);
  constexpr double kLongestClipSide = 120;
  for (const double seconds : {rule.clip.value_or(ClipLength{}).beforeSeconds,
                               rule.clip.value_or(ClipLength{}).afterSeconds}) {
    if (!(seconds >= 0 && seconds <= kLongestClipSide))
      fail<UsageError>("the clip of ", what, " can extend at most ", kLongestClipSide,
                       " s before and after the event");
  }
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
  if (site.ignore.size() > kMaxOfAKind)
    fail<UsageError>("there are over ", kMaxOfAKind, " areas to ignore");
  for (const std::string& area : site.ignore) Outline(area, false, kIgnoredArea).in({});
  if (!site.ground.empty()) Ground::check(site.ground);
}

std::vector<std::string> doubtsAbout(const Site& site, Size frame) {
  std::vector<std::string> doubts;
  const std::string picture = concat("the ", frame.width, "x", frame.height, " picture");
  const auto reachesOut = [&](Point point) {
    // Corners are often put a little outside, so that the edge is surely covered.
    return std::abs(point.x / static_cast<float>(frame.width) - 0.5F) > 0.6F ||
           std::abs(point.y / static_cast<float>(frame.height) - 0.5F) > 0.6F;
  };
  const auto examine = [&](const std::string& text, bool line, const std::string& what) {
    const std::vector<Point> points = Outline(text, line, what).in(frame);
    if (!meetsPicture(points, frame)) {
      doubts.push_back(concat(what, " lies outside ", picture, ", so it has no effect"));
    } else if (std::ranges::any_of(points, reachesOut)) {
      doubts.push_back(concat(what, " reaches far outside ", picture,
                              ". If it was drawn at another resolution, use percentages like 50%"));
    }
    if (crossesItself(points))
      doubts.push_back("the edges of " + what + " cross. List its corners in order around it");
  };
  for (const Zone& line : site.lines) examine(line.points, true, titleOf("line", line.name));
  for (const Zone& zone : site.zones) examine(zone.points, false, titleOf("zone", zone.name));
  for (const std::string& area : site.ignore) examine(area, false, kIgnoredArea);
  if (!site.ground.empty() &&
      std::ranges::any_of(Ground(site.ground, frame).marks(), reachesOut, &Ground::Mark::pixel))
    doubts.push_back(concat("a ground point lies far outside ", picture,
                            ". If it was picked at another resolution, all speeds are wrong"));
  return doubts;
}

}  // namespace vidette
