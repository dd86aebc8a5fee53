#include "fuzz/parsers.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "analytics/mot_detections.hpp"
#include "analytics/outline.hpp"
#include "analytics/schedule.hpp"
#include "analytics/site.hpp"
#include "analytics/site_reader.hpp"
#include "core/decoder_spec.hpp"
#include "core/record_reader.hpp"
#include "decoders/external/module_caps.hpp"
#include "job/live_location.hpp"
#include "model/readers/label_file.hpp"
#include "model/readers/python_literal.hpp"
#include "model/readers/readers.hpp"
#include "outputs/brokers/broker_address.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "util/wall_time.hpp"
#include "vidette/module_json.hpp"
#include "vidette/module_labels.hpp"
#include "vidette/nvr_job.hpp"

namespace vidette::test {
namespace {

/// The bytes as the only file of a folder.
class LoneFile {
 public:
  LoneFile(const char* name, const std::string& bytes)
      : path_(std::filesystem::temp_directory_path() / concat("vidette-fuzz-", getpid()) / name) {
    std::filesystem::create_directories(path_.parent_path());
    std::ofstream(path_, std::ios::binary) << bytes;
  }

  ~LoneFile() {
    std::error_code ignored;
    std::filesystem::remove_all(path_.parent_path(), ignored);
  }

  LoneFile(const LoneFile&) = delete;
  LoneFile& operator=(const LoneFile&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

void mayRefuse(const std::function<void()>& parse) {
  try {
    parse();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
}

void fuzzLabels(const std::string& bytes) {
  mayRefuse([&] { parseLabels(decodeText(bytes, "labels"), "labels"); });
  LabelsParser().LoadFromFile(LoneFile("labels", bytes).path());
}

void fuzzModelInfo(const std::string& bytes) {
  const LoneFile file("model.modelinfo", bytes);
  mayRefuse([&] {
    Description facts;
    readGstModelInfo(file.path(), facts);
  });
  mayRefuse([&] {
    Description facts;
    const JsonValue json = JsonValue::parse(bytes, "model-info");
    (isModelProc(json) ? readModelProc : readModelInfo)(json, file.path().parent_path(), facts);
    CropSpec crop;
    SoundSpec sound;
    if (facts.crop.value) readCrop(*facts.crop.value, crop);
    if (facts.sound.value) readSound(*facts.sound.value, sound);
    writeModelInfo(facts);
  });
}

void fuzzMetadata(const std::string& bytes) {
  Description facts;
  mayRefuse([&] { readUltralytics(JsonValue::parse(pythonLiteralToJson(bytes), "model"), facts); });
  mayRefuse([&] { readUltralytics(JsonValue::parseYaml(bytes, "model"), facts); });
  for (const char* name : {"config.json", "preprocessor_config.json"})
    mayRefuse([&] { readHuggingFace(LoneFile(name, bytes).path().parent_path(), facts); });
  mayRefuse([&] { readTflite(LoneFile("model.tflite", bytes).path(), facts); });
}

void fuzzModuleCaps(const std::string& bytes) {
  mayRefuse([&] { ModuleCaps::parse(bytes).describeForms(); });
  if (const auto json = ::JsonValue::Parse(bytes);
      json && !::JsonValue::Parse(::JsonValue::Stringify(json)))
    throw std::logic_error("a module's JSON does not read back");
}

void fuzzSettings(const std::string& bytes) {
  DecoderSpec spec;
  mayRefuse([&] { readSettings({JsonValue::parse(bytes, "settings"), "/nonexistent"}, spec); });
}

void fuzzZones(const std::string& bytes) {
  for (const bool line : {false, true})
    mayRefuse([&] { Outline(bytes, line, "it").in({640, 360}); });
  mayRefuse([&] {
    SiteReader reader;
    YamlValue::parse(bytes, "zones").read(reader.fields());
    check(reader.finish());
    doubtsAbout(reader.finish(), {640, 360});
  });
  mayRefuse([&] { Schedule(bytes).holds(0); });
  mayRefuse([&] { doubtsAbout({.ground = bytes}, {640, 360}); });
}

void fuzzConfigs(const std::string& bytes) {
  mayRefuse([&] { loadNvrJob(LoneFile("job.yaml", bytes).path()); });
  mayRefuse([&] { parseJob(toJson(parseJob(bytes))); });
}

void fuzzAddresses(const std::string& bytes) {
  withoutSecrets(bytes);
  slugOf(bytes);
  mayRefuse([&] { Url::parse(bytes).query(); });
  mayRefuse([&] { Endpoint::parse(bytes); });
  mayRefuse([&] { brokerAddressOf(bytes); });
  mayRefuse([&] { LiveLocation::of(bytes).value_or(LiveLocation{}).censored(bytes); });
  mayRefuse([&] { WallTime(bytes).after(0); });
}

void fuzzResults(const std::string& bytes) {
  mayRefuse([&] { toJson(readRecord(bytes)); });
  mayRefuse([&] { readMotDetections(LoneFile("det.txt", bytes).path()); });
}

}  // namespace

const std::map<std::string, Parser>& parsers() {
  static const std::map<std::string, Parser> kParsers{
      {"addresses", fuzzAddresses}, {"configs", fuzzConfigs},      {"labels", fuzzLabels},
      {"metadata", fuzzMetadata},   {"model-info", fuzzModelInfo}, {"module-caps", fuzzModuleCaps},
      {"results", fuzzResults},     {"settings", fuzzSettings},    {"zones", fuzzZones}};
  return kParsers;
}

}  // namespace vidette::test
