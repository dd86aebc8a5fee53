// By hand, since a file's name need not be UTF-8 and must come back as it was.

#include <charconv>

#include "job/options.hpp"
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

std::string spelt(const std::optional<float>& value) {
  return spelt(value.value_or(0));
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

  template <typename Table, typename Owner>
  Members& addOptions(const Table& table, const Owner& owner, const Owner& usual = {}) {
    for (const Option<Owner>& option : table) {
      if (!option.isSameIn(owner, usual))
        put(option.key, option.in(owner, [](const auto& value) { return spelt(value); }));
    }
    return *this;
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
  return Members()
      .put(stage.chained ? "then" : "model", spelt(stage.model))
      .addOptions(kStageOptions, stage, Stage{.model = stage.model})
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
                           .add("directions", zone.directions)
                           .json());
  return all.json();
}

std::string speltClip(const std::optional<ClipLength>& clip) {
  Members members;
  if (clip)
    members.put("before", spelt(clip->beforeSeconds)).put("after", spelt(clip->afterSeconds));
  return members.json();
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
                           .add("line", rule.line)
                           .add("direction", rule.direction)
                           .add("at-least", rule.atLeast)
                           .add("faster-than", rule.fasterThanKmh)
                           .add("when", rule.when)
                           .add("publish", rule.publish)
                           .put("clip", speltClip(rule.clip))
                           .json());
  return all.json();
}

/// Of a job or a source.
template <typename Owner>
Members commonMembers(const Owner& owner, const std::vector<std::string>& off) {
  Members members;
  Members outputs;
  for (const std::string& key : off)
    (optionNamed(kOutputOptions, key) != nullptr ? outputs : members).put(key, "false");
  return members.add("stages", owner.stages)
      .put("lines", speltZones(owner.site.lines, true))
      .put("zones", speltZones(owner.site.zones, false))
      .put("rules", speltRules(owner.site.rules))
      .add("stationary", owner.site.stationarySeconds)
      .add("ignore", owner.site.ignore)
      .add("ground", owner.site.ground)
      .put("outputs", outputs.addOptions(kOutputOptions, owner.outputs).json());
}

std::string spelt(const Source& source) {
  return commonMembers(source, source.off).addOptions(kSourceOptions, source).json();
}

}  // namespace

std::string toJson(const Job& job) {
  return commonMembers(job, {})
      .put("sources", spelt(job.sources))
      .addOptions(kJobOptions, job, usualJob())
      .json();
}

}  // namespace vidette
