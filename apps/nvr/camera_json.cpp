#include "nvr/camera_json.hpp"

#include <algorithm>
#include <array>

namespace vidette::nvr {
namespace {

constexpr std::array kAnalyses{"full", "background", "off"};

[[noreturn]] void refuseMember(const std::string& key, const std::string& expected) {
  throw UsageError("'" + key.substr(0, 60) + "' " + expected);
}

std::string textIn(const std::string& key, const Json& value, std::size_t maxBytes = 200) {
  if (value.is_string() && value.get_ref<const std::string&>().size() <= maxBytes &&
      std::ranges::none_of(value.get_ref<const std::string&>(),
                           [](unsigned char letter) { return letter < ' '; }))
    return value;
  refuseMember(key, "must be one line of text, of at most " + std::to_string(maxBytes) + " bytes");
}

/// A path, a playlist or a GStreamer fragment could read any file.
std::string streamIn(const std::string& key, const Json& value) {
  std::string location = textIn(key, value, 2048);
  for (const char* scheme : {"rtsp://", "rtsps://", "rtspu://", "rtmp://", "rtmps://"}) {
    if (location.starts_with(scheme)) return location;
  }
  refuseMember(key,
               "must start with rtsp:// or rtmp://. Other kinds can be given in the job file.");
}

Zone zoneIn(const Json& json) {
  if (!json.is_object()) throw UsageError("a line or a zone must be an object");
  Zone zone;
  for (const auto& [key, value] : json.items()) {
    if (key == "name") {
      zone.name = textIn(key, value);
    } else if (key == "points") {
      zone.points = textIn(key, value, 8192);
    } else if (key == "classes" && value.is_array()) {
      for (const Json& name : value) zone.classes.push_back(textIn(key, name));
    } else if (key == "anchor" && (value == "foot" || value == "center")) {
      zone.foot = value == "foot";
    } else if (key == "dwell_s" && value.is_number()) {
      zone.dwellSeconds = value;
    } else {
      refuseMember(key,
                   "is wrong here; expected name, points, a list of classes, an anchor of foot or "
                   "center, or dwell_s");
    }
  }
  return zone;
}

std::vector<Zone> zonesIn(const std::string& key, const Json& list) {
  if (!list.is_array()) refuseMember(key, "must be a list");
  std::vector<Zone> zones;
  for (const Json& zone : list) zones.push_back(zoneIn(zone));
  return zones;
}

}  // namespace

Json parseObject(const std::string& text, const std::string& what) {
  constexpr int kMaxDepth = 8;
  const auto guard = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > kMaxDepth) throw UsageError(what + " is nested more than 8 deep");
    return true;
  };
  // The parser's own message could quote a password.
  Json json = Json::parse(text, guard, false);
  if (!json.is_object()) throw UsageError(what + " is not a JSON object");
  return json;
}

void applyPatch(const Json& patch, NvrCamera& camera) {
  for (const auto& [key, value] : patch.items()) {
    if (key == "id") {
      camera.source.id = textIn(key, value);
    } else if (key == "name") {
      camera.name = textIn(key, value);
    } else if (key == "location") {
      camera.source.location = streamIn(key, value);
    } else if (key == "substream") {
      camera.substream = textIn(key, value, 2048).empty() ? "" : streamIn(key, value);
    } else if (key == "analysis") {
      const auto* name = std::ranges::find(kAnalyses, textIn(key, value));
      if (name == kAnalyses.end()) refuseMember(key, "must be full, background or off");
      camera.analysis = static_cast<NvrCamera::Analysis>(name - kAnalyses.begin());
    } else if (key == "record" || key == "sound") {
      if (!value.is_boolean()) refuseMember(key, "must be true or false");
      (key == "record" ? camera.record : camera.source.sound) = value;
    } else if (key == "poll") {
      if (!value.is_number()) refuseMember(key, "must be a number of seconds");
      camera.source.pollSeconds = value;
    } else if (key == "ca") {
      camera.source.caFile = textIn(key, value, 2048);
    } else if (key == "fingerprint") {
      camera.source.fingerprint = textIn(key, value);
    } else if (key == "lines" || key == "zones") {
      (key == "lines" ? camera.source.site.lines : camera.source.site.zones) = zonesIn(key, value);
    } else {
      refuseMember(key,
                   "is unknown; expected id, name, location, substream, analysis, record, sound, "
                   "poll, ca, fingerprint, lines or zones");
    }
  }
}

const char* nameOf(NvrCamera::Analysis analysis) {
  return kAnalyses.at(static_cast<std::size_t>(analysis));
}

Json jsonOf(const std::vector<Zone>& zones) {
  Json list = Json::array();
  for (const Zone& zone : zones)
    list.push_back({{"name", zone.name},
                    {"points", zone.points},
                    {"classes", zone.classes},
                    {"anchor", zone.foot ? "foot" : "center"},
                    {"dwell_s", zone.dwellSeconds}});
  return list;
}

}  // namespace vidette::nvr
