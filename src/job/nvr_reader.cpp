#include <algorithm>
#include <array>

#include "job/amd_nvr.hpp"
#include "job/live_location.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

class NvrReader : JobReader {
 public:
  NvrReader(const JobReader& reader, NvrJob& nvr) : JobReader(reader), nvr_(nvr) {}

  void readAll(Value root) {
    nvr_.job = read(root, {.ofJob = {{"nvr", [&](Value own) { readSettings(own); }}},
                           .ofNextSource = [&] { return fieldsOf(nvr_.cameras.emplace_back()); },
                           .needsSources = false});
    for (std::size_t i = 0; i < nvr_.cameras.size(); ++i)
      nvr_.cameras[i].source = nvr_.job.sources[i];
    nvr_.job.sources.clear();
  }

 private:
  std::vector<Field> fieldsOf(NvrCamera& camera) const {
    const auto analysis = [&](Value own) {
      constexpr std::array kNames{"full", "background", "off"};
      const auto* name = std::ranges::find(kNames, own.text());
      if (name == kNames.end()) own.refuse("the analysis is not full, background or off");
      camera.analysis = static_cast<NvrCamera::Analysis>(name - kNames.begin());
    };
    return {text("name", camera.name),
            {"substream", [&](Value own) { camera.substream = locationFrom(own); }},
            {"analysis", analysis},
            flag("record", camera.record)};
  }

  static Field duration(const char* key, double& target, double least, double most,
                        const char* range) {
    return {key, [=, &target](Value own) {
              target = own.seconds();
              if (target < least || target > most) own.refuse(own.key() + " must be " + range);
            }};
  }

  static Field size(const char* key, std::uint64_t& target) {
    return {key, [&target](Value own) { target = own.bytes(); }};
  }

  static NvrUser userFrom(Value value) {
    NvrUser user{.name = value.key(), .viewer = true};
    const auto role = [&](Value own) {
      user.viewer = own.text() == "viewer";
      if (!user.viewer && own.text() != "admin") own.refuse("the role is not admin or viewer");
    };
    // Not by read() alone, whose message would quote a password that stands here.
    if (value.isMap()) value.read({text("password", user.password), {"role", role}});
    if (user.password.empty() || user.name.find(':') != std::string::npos)
      value.refuse("a user needs a name without a colon, and {password: ...}");
    return user;
  }

  static std::string pageUrlFrom(Value value) {
    const std::string url = value.text();
    if (!(url.starts_with("http://") || url.starts_with("https://")) ||
        url.find_first_of("@?#{} ") != std::string::npos)
      value.refuse("the url is not like https://HOST/PATH/, without a login or a query");
    value.verify([&] { Url::parse(url); });
    return url.ends_with('/') ? url : url + "/";
  }

  void readSettings(Value value) {
    StorageOptions& storage = nvr_.storage;
    const auto listen = [&](Value own) {
      nvr_.listen = own.text();
      if (nvr_.listen != "off") own.verify([&] { Endpoint::parse(nvr_.listen); });
    };
    const auto search = [&](Value all) {
      all.read({{"people", [&](Value own) { nvr_.peopleModel = stageFrom(own); }},
                {"text", [&](Value own) { nvr_.textModel = stageFrom(own); }},
                {"min-height", [&](Value own) { nvr_.leastPersonHeight = own.number(0, 1); }},
                {"likely", [&](Value own) { nvr_.likelySimilarity = own.number(0, 1); }}});
    };
    const auto users = [&](Value all) {
      constexpr std::size_t kMaxUsers = 256;
      for (Value one : all.members(kMaxUsers)) nvr_.users.push_back(userFrom(one));
    };
    const auto tls = [&](Value all) {
      all.read({path("cert", nvr_.tlsCertificate), path("key", nvr_.tlsKey)});
      if (nvr_.tlsCertificate.empty() || nvr_.tlsKey.empty()) all.refuse("tls needs cert and key");
    };
    value.read(
        {path("recordings", storage.folder),
         duration("segment", storage.segmentSeconds, 1, 3600, "from 1s to 1h"),
         duration("retention", storage.retentionSeconds, 0, 1e9, "at most 30 years"),
         duration("event-retention", storage.eventRetentionSeconds, 0, 1e9, "at most 30 years"),
         flag("trust-clock", storage.trustClock),
         size("quota", storage.quotaBytes),
         size("reserve", storage.reserveBytes),
         duration("background-every", nvr_.backgroundSeconds, 0.1, 3600, "from 100ms to 1h"),
         {"inference-rate", [&](Value own) { nvr_.inferencesPerSecond = own.number(0, 1000); }},
         {"listen", listen},
         text("user", nvr_.user),
         text("password", nvr_.password),
         path("changes", nvr_.changes),
         {"search", search},
         {"users", users},
         {"url", [&](Value own) { nvr_.url = pageUrlFrom(own); }},
         {"tls", tls},
         names("proxies", nvr_.proxies)});
  }

  NvrJob& nvr_;
};

/// A site may begin with nothing, and get its cameras on the page.
YamlValue parseOrEmpty(const std::filesystem::path& file) {
  const std::string text = readTextFile(file, "job file", YamlValue::kMaxBytes);
  const bool empty = std::ranges::all_of(split(text, '\n'), [](std::string_view line) {
    return trim(line).empty() || trim(line).starts_with('#') || trim(line) == "---";
  });
  return YamlValue::parse(empty ? "{}" : text, file);
}

}  // namespace

NvrJob loadNvrJob(const std::string& path) {
  const std::filesystem::path file = path;
  NvrJob nvr{.storage = {file.parent_path() / "recordings"},
             .changes = std::filesystem::path(file).replace_extension(".changes.json")};
  const JobReader reader(file);
  const YamlValue root = parseOrEmpty(file);
  if (isAmdNvrFile(root)) {
    readAmdNvr(reader, root, nvr);
  } else {
    NvrReader(reader, nvr).readAll(root);
  }
  for (NvrCamera& camera : nvr.cameras) {
    Source& source = camera.source;
    if (!source.id.empty()) continue;
    const std::optional<LiveLocation> live = LiveLocation::of(source.location);
    source.id = slugOf(live ? live->name : std::filesystem::path(source.location).stem().string());
  }
  return nvr;
}

}  // namespace vidette
