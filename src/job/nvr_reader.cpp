#include <algorithm>
#include <array>

#include "job/amd_nvr.hpp"
#include "job/live_location.hpp"
#include "util/text.hpp"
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

  void readSettings(Value value) {
    StorageOptions& storage = nvr_.storage;
    const auto listen = [&](Value own) {
      nvr_.listen = own.text();
      if (nvr_.listen != "off") own.verify([&] { Endpoint::parse(nvr_.listen); });
    };
    const auto search = [&](Value all) {
      all.read({{"people", [&](Value own) { nvr_.peopleModel = stageFrom(own); }},
                {"text", [&](Value own) { nvr_.textModel = stageFrom(own); }},
                {"min-height", [&](Value own) { nvr_.leastPersonHeight = own.number(0, 1); }}});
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
         {"search", search}});
  }

  NvrJob& nvr_;
};

}  // namespace

NvrJob loadNvrJob(const std::string& path) {
  const std::filesystem::path file = path;
  NvrJob nvr{.storage = {file.parent_path() / "recordings"},
             .changes = std::filesystem::path(file).replace_extension(".changes.json")};
  const JobReader reader(file);
  const YamlValue root = reader.parse();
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
