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
  add("--line", lines_, "NAME=x1,y1,x2,y2",
      "Count objects that cross this line. Coordinates are pixels or percentages, like "
      "gate=50%,0,50%,100%; may be repeated");
  add("--directions", directions_, "LINE=IN,OUT",
      "Name a line's 'in' and 'out' directions, like gate=north,south. 'vidette preview' shows "
      "which is which");
  add("--zone", zones_, "NAME=x,y,x,y,...",
      "Count objects that enter and leave this polygon, like door=0,0,20%,0,20%,100%; may be "
      "repeated");
  add("--anchor", anchor_, "center|foot",
      "Point of a bounding box that is tested against lines and zones: center (default), or foot "
      "for the middle of the bottom edge")
      ->check(CLI::IsMember({"center", "centre", "foot"}).description(""));
  addDuration(app, "--dwell", dwellSeconds_,
              "Emit a dwell event when an object stays in a zone this long")
      ->needs("--zone")
      ->group("Site");
  addDuration(app, "--stationary", rest_.stationarySeconds,
              "Emit a stationary event when an object does not move for this long")
      ->group("Site");
  add("--ignore", rest_.ignore, "x,y,x,y,...",
      "Drop detections whose centre is in this polygon; may be repeated");
  add("--ground", rest_.ground, "\"x,y=X,Y ...\"",
      "Measure speeds. Give four or more points on the ground, each as pixel x,y = position X,Y in "
      "metres, like \"410,640=0,0 880,640=7,0 760,300=7,30 520,300=0,30\"");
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
