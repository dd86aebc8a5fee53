// By hand, since a file's name need not be UTF-8 and must come back as it was.

#include <charconv>

#include "util/fail.hpp"
#include "util/text.hpp"
#include "vidette/job.hpp"

namespace vidette {
namespace {

std::string spelt(const Stage& stage);
std::string spelt(const Source& source);

std::string quotedKey(const std::string& text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string json = "\"";
  for (const unsigned char letter : text) {
    if (letter < ' ') {
      json += concat("\\u00", kDigits[letter / 16], kDigits[letter % 16]);
    } else {
      if (letter == '"' || letter == '\\') json += '\\';
      json += static_cast<char>(letter);
    }
  }
  return json + '"';
}

/// What looks like a variable stays text.
std::string spelt(std::string text) {
  for (std::size_t at = 0; (at = text.find("${", at)) != std::string::npos; at += 3)
    text.insert(at, "$");
  return quotedKey(text);
}

std::string spelt(bool value) {
  return value ? "true" : "false";
}

template <typename Number>
  requires std::is_arithmetic_v<Number>
std::string spelt(Number value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

template <typename Item>
std::string spelt(const std::vector<Item>& items) {
  std::vector<std::string> texts;
  for (const Item& item : items) texts.push_back(spelt(item));
  return "[" + join(texts, ",") + "]";
}

/// Leaves out what is as usual.
class Members {
 public:
  template <typename Value>
  Members& add(const char* key, const Value& value, const Value& usual = {}) {
    return value == usual ? *this : put(key, spelt(value));
  }

  Members& put(const std::string& key, const std::string& json) {
    if (json != "{}" && json != "[]") members_.push_back(quotedKey(key) + ":" + json);
    return *this;
  }

  std::string json() const { return "{" + join(members_, ",") + "}"; }

 private:
  std::vector<std::string> members_;
};

std::string spelt(const Stage& stage) {
  const Stage usual;
  Members members;
  if (stage.confidence) members.put("confidence", spelt(*stage.confidence));
  return members.put(stage.chained ? "then" : "model", spelt(stage.model))
      .add("model-info", stage.modelInfo)
      .add("labels", stage.labels)
      .add("classes", stage.classes)
      .add("interval", stage.interval, usual.interval)
      .add("backend", stage.backend, usual.backend)
      .add("device", stage.device, usual.device)
      .add("backend-options", stage.backendOptions)
      .add("module", stage.module)
      .add("settings", stage.settings)
      .add("alphabet", stage.alphabet)
      .add("pattern", stage.pattern)
      .add("gallery", stage.gallery)
      .add("on", stage.objectClasses)
      .add("refresh", stage.refresh, usual.refresh)
      .add("input-shape", stage.inputShape, usual.inputShape)
      .add("motion", stage.motion)
      .add("workers", stage.workers)
      .add("threads", stage.threads)
      .add("tiles", stage.tiles)
      .add("tile-size", stage.tileSize)
      .json();
}

std::string spelt(const Outputs& outputs) {
  return Members()
      .add("json", outputs.json)
      .add("csv", outputs.csv)
      .add("mot", outputs.mot)
      .add("out", outputs.annotated)
      .add("events", outputs.events)
      .add("counts", outputs.counts)
      .add("every", outputs.everySeconds)
      .add("tracks", outputs.tracks)
      .add("snapshots", outputs.snapshots)
      .add("blur", outputs.blur)
      .add("pixelate", outputs.pixelate)
      .add("draw", outputs.draw)
      .add("show", outputs.show)
      .add("bulk", outputs.bulk)
      .add("serve", outputs.serve)
      .add("codec", outputs.codec)
      .add("bitrate", outputs.bitrate)
      .add("publish", outputs.publish)
      .add("events-only", outputs.eventsOnly)
      .add("append", outputs.append)
      .add("spool", outputs.spool)
      .json();
}

std::string speltZones(const std::vector<Zone>& zones, bool lines) {
  Members all;
  for (const Zone& zone : zones)
    all.put(zone.name, Members()
                           .add("points", zone.points)
                           .add("classes", zone.classes)
                           .add("anchor", std::string(zone.foot ? "foot" : ""))
                           .add("dwell", lines ? 0 : zone.dwellSeconds)
                           .json());
  return all.json();
}

std::string speltRules(const std::vector<Rule>& rules) {
  Members all;
  for (const Rule& rule : rules)
    all.put(rule.name, Members()
                           .add("classes", rule.classes)
                           .add("zone", rule.zone)
                           .add("with", rule.with)
                           .add("without", rule.without)
                           .put("for", spelt(rule.seconds))
                           .add("cooldown", rule.cooldownSeconds)
                           .json());
  return all.json();
}

/// Of a job or a source.
template <typename Owner>
Members commonMembers(const Owner& owner) {
  return Members()
      .add("stages", owner.stages)
      .put("lines", speltZones(owner.site.lines, true))
      .put("zones", speltZones(owner.site.zones, false))
      .put("rules", speltRules(owner.site.rules))
      .add("stationary", owner.site.stationarySeconds)
      .put("outputs", spelt(owner.outputs));
}

std::string spelt(const Source& source) {
  return commonMembers(source)
      .add("location", source.location)
      .add("id", source.id)
      .add("start-time", source.startTime)
      .add("timeout", source.timeoutSeconds, Source().timeoutSeconds)
      .add("poll", source.pollSeconds)
      .add("sound", source.sound, true)
      .add("ca", source.caFile)
      .add("fingerprint", source.fingerprint)
      .add("fps", source.framesPerSecond)
      .add("video-track", source.videoTrack)
      .add("reader", source.reader, Source().reader)
      .json();
}

}  // namespace

std::string toJson(const Job& job) {
  return commonMembers(job)
      .put("sources", spelt(job.sources))
      .add("track", job.track, true)
      .add("resume", job.resume, true)
      .add("skip-decoding", job.skipDecoding)
      .add("gpu-frames", job.gpuFrames)
      .add("metrics", job.metrics)
      .add("telemetry", job.telemetry)
      .json();
}

}  // namespace vidette
