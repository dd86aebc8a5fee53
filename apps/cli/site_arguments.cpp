#include "site_arguments.hpp"

namespace vidette::cli {
namespace {

std::pair<std::string, std::string> nameAndValue(const std::string& text, const char* form) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos)
    throw CLI::ValidationError("found '" + text + "'; expected " + form);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace

SiteArguments::SiteArguments(CLI::App& app) {
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return app.add_option(name, value, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->group("Site");
  };
  add("--line", lines_, "NAME=x1,y1,x2,y2", "Count crossings. Coordinates are pixels, or like 50%");
  add("--directions", directions_, "LINE=IN,OUT",
      "Name a line's two directions, like gate=north,south");
  add("--zone", zones_, "NAME=x,y,x,y,...", "Watch a polygon");
  add("--anchor", anchor_, "center|foot", "The point of a box that lines and zones test")
      ->check(CLI::IsMember({"center", "centre", "foot"}).description(""));
  addDuration(app, "--dwell", dwellSeconds_, "A stay this long in a zone is an event")
      ->needs("--zone")
      ->group("Site");
  addDuration(app, "--stationary", rest_.stationarySeconds, "Standing still this long is an event")
      ->group("Site");
  add("--ignore", rest_.ignore, "x,y,x,y,...",
      "Drop the boxes whose centres are in this polygon; may be repeated");
  add("--ground", rest_.ground, "\"x,y=X,Y ...\"",
      "Measure speeds: four or more points of the picture, each with its place in metres");
}

Site SiteArguments::site() const {
  Site site = rest_;
  site.lines = zonesFrom(lines_);
  site.zones = zonesFrom(zones_);
  for (const std::string& text : directions_) {
    const auto [name, names] = nameAndValue(text, "LINE=IN,OUT");
    const auto line = std::ranges::find(site.lines, name, &Zone::name);
    if (line == site.lines.end())
      throw CLI::ValidationError("--directions names '" + name + "', and there is no such --line");
    line->directions = CLI::detail::split(names, ',');
  }
  return site;
}

std::vector<Zone> SiteArguments::zonesFrom(const std::vector<std::string>& texts) const {
  std::vector<Zone> zones;
  for (const std::string& text : texts) {
    const auto [name, points] = nameAndValue(text, "NAME=x,y,x,y");
    zones.push_back({name, points, {}, anchor_ == "foot", dwellSeconds_});
  }
  return zones;
}

}  // namespace vidette::cli
