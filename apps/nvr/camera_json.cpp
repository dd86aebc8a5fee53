#include "nvr/camera_json.hpp"

#include <array>

#include "nvr/addresses.hpp"
#include "nvr/json_members.hpp"
#include "nvr/site_json.hpp"

namespace vidette::nvr {
namespace {

constexpr std::array kAnalyses{"full", "background", "off"};

void resolveDestinations(Json& rules, const std::vector<std::string>& known) {
  for (Json& rule : rules) {
    if (!rule.contains("publish")) continue;
    Json urls = Json::array();
    for (const Json& given : listIn("publish", rule["publish"]))
      urls.push_back(destinationIn(given, known));
    rule["publish"] = urls;
  }
}

}  // namespace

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
      (key == "record" ? camera.record : camera.source.sound) = flagIn(key, value);
    } else if (key == "poll") {
      camera.source.pollSeconds = numberIn(key, value);
    } else if (key == "ca") {
      camera.source.caFile = textIn(key, value, 2048);
    } else if (key == "fingerprint") {
      camera.source.fingerprint = textIn(key, value);
    } else if (!applyToSite(key, value, camera.source.site)) {
      refuseMember(key,
                   "is unknown; expected id, name, location, substream, analysis, record, sound, "
                   "poll, ca, fingerprint, lines, zones, rules, ignore or ground");
    }
  }
}

Json patchFrom(Json body, const NvrCamera& camera, const std::vector<std::string>& destinations) {
  if (body.contains("revision") && body["revision"] != revisionOf(camera.source.site))
    throw Conflict("this camera's shapes or rules were changed since you loaded them");
  std::optional<bool> keepLogin;
  if (body.contains("keep_login")) keepLogin = flagIn("keep_login", body["keep_login"]);
  body.erase("revision");
  body.erase("keep_login");
  const std::string& main = camera.source.location;
  for (const auto& [key, earlier] :
       {std::pair("location", main),
        std::pair("substream", camera.substream.empty() ? main : camera.substream)}) {
    if (body.contains(key) && body[key].is_string() && !textIn(key, body[key], 2048).empty())
      body[key] = withLoginOf(earlier, streamIn(key, body[key]), keepLogin);
  }
  if (body.contains("rules")) resolveDestinations(body["rules"], destinations);
  return body;
}

const char* nameOf(NvrCamera::Analysis analysis) {
  return kAnalyses.at(static_cast<std::size_t>(analysis));
}

Json settingsOf(const NvrCamera& camera) {
  const Source& source = camera.source;
  Json json{{"id", source.id},
            {"name", camera.name.empty() ? source.id : camera.name},
            {"analysis", nameOf(camera.analysis)},
            {"record", camera.record},
            {"sound", source.sound},
            {"poll", source.pollSeconds},
            {"ca", source.caFile},
            {"fingerprint", source.fingerprint}};
  json.update(jsonOfSite(source.site));
  return json;
}

}  // namespace vidette::nvr
