#include "job/amd_nvr.hpp"

#include <algorithm>

#include "util/text.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

class AmdNvrReader : JobReader {
 public:
  AmdNvrReader(const JobReader& reader, NvrJob& nvr) : JobReader(reader), nvr_(nvr) {}

  void readAll(Value root) {
    constexpr double kGibibyte = 1 << 30;
    StorageOptions& storage = nvr_.storage;
    Stage stage;
    std::string single;
    bool background = false;
    const auto bytes = [&](const char* key, std::uint64_t& target) -> Field {
      return {key, [&](Value own) {
                target = static_cast<std::uint64_t>(own.number(0, 1e9) * kGibibyte);
              }};
    };
    root.read({model("model", stage.model),
               model("single_model", single),
               optionalPath("model_info", stage.modelInfo),
               unused("batch_size"),
               number("ai_fps", nvr_.inferencesPerSecond, 0, 1000),
               flag("tracking_enabled", nvr_.job.track),
               flag("background_ai_enabled", background),
               number("background_ai_interval_seconds", nvr_.backgroundSeconds, 1, 3600),
               path("recording_root", storage.folder),
               number("segment_seconds", storage.segmentSeconds, 1, 3600),
               {"retention_minutes",
                [&](Value own) { storage.retentionSeconds = 60 * own.number(0, 1e7); }},
               bytes("quota_gib", storage.quotaBytes),
               bytes("reserve_gib", storage.reserveBytes),
               {"sources",
                [&](Value all) {
                  for (Value one : all.items(kMaxSources)) readCamera(one);
                }},
               {"results", [&](Value own) { readResults(own); }},
               {"telemetry", [&](Value own) { own.read({unused("enabled"), unused("stall_ms")}); }},
               {"search", [&](Value own) { readSearch(own); }}});
    if (!single.empty()) stage.model = single;
    nvr_.job.stages = {stage};
    for (NvrCamera& camera : nvr_.cameras) {
      if (!background && camera.analysis == NvrCamera::Analysis::Background)
        camera.analysis = NvrCamera::Analysis::Off;
    }
    if (!unused_.empty()) nvr_.notes.push_back("these keys have no effect: " + join(unused_));
  }

 private:
  Field unused(const char* key) {
    return {key, [this, key](Value /*value*/) { unused_.emplace_back(key); }};
  }

  static Field number(const char* key, double& target, double least, double most) {
    return {key, [&target, least, most](Value own) { target = own.number(least, most); }};
  }

  Field optionalPath(const char* key, std::string& target) const {
    return {key, [this, &target](Value own) { target = own.text().empty() ? "" : pathFrom(own); }};
  }

  Field model(const char* key, std::string& target) const {
    return {key, [this, &target](Value own) { target = own.text().empty() ? "" : modelFrom(own); }};
  }

  void readCamera(Value value) {
    NvrCamera& camera = nvr_.cameras.emplace_back();
    bool selected = false;
    value.read({text("id", camera.source.id),
                text("name", camera.name),
                {"uri", [&](Value own) { camera.source.location = locationFrom(own); }},
                flag("selected", selected)});
    if (camera.source.location.empty()) value.refuse("a source has no uri");
    if (!selected) camera.analysis = NvrCamera::Analysis::Background;
  }

  void readResults(Value value) {
    std::string method = "none";
    std::string file;
    std::string address;
    std::string topic = "amdva/analytics";
    value.read({text("method", method), optionalPath("file_path", file), text("address", address),
                text("topic", topic), unused("queue_limit"), unused("byte_limit")});
    if (method == "file" && !file.empty()) {
      nvr_.job.outputs.json = file;
    } else if ((method == "mqtt" || method == "kafka") && !address.empty()) {
      const bool secure = address.starts_with("ssl://") || address.starts_with(method + "s://");
      if (Url::isOne(address)) address.erase(0, address.find("://") + 3);
      nvr_.job.outputs.publish = {method + (secure ? "s://" : "://") + address + "/" + topic};
    } else if (method != "none") {
      value.refuse(
          "expected the method none, file with a file_path, or mqtt or kafka with an address");
    }
  }

  void readSearch(Value value) {
    bool enabled = true;
    std::vector<Field> fields{flag("enabled", enabled), model("reid_model", nvr_.peopleModel.model),
                              number("min_person_height", nvr_.leastPersonHeight, 0, 1)};
    for (const char* key :
         {"library", "bundle", "device", "image_size", "interval_ms", "queue_limit",
          "embedding_width", "embedding_height", "embedding_batch"})
      fields.push_back(unused(key));
    value.read(fields);
    if (!enabled) nvr_.peopleModel = {};
  }

  NvrJob& nvr_;
  std::vector<std::string> unused_;
};

}  // namespace

bool isAmdNvrFile(const YamlValue& root) {
  return std::ranges::any_of(root.members(100), [](const YamlValue& member) {
    return member.key() == "recording_root" || member.key() == "model" ||
           member.key() == "single_model";
  });
}

void readAmdNvr(const JobReader& reader, const YamlValue& root, NvrJob& nvr) {
  AmdNvrReader(reader, nvr).readAll(root);
}

}  // namespace vidette
