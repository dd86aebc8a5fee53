#include "model/model_file.hpp"
#include "model/prompts/prompts.hpp"
#include "model/readers/label_file.hpp"
#include "model/readers/readers.hpp"
#include "model/recognize.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

void readDescription(const JsonValue& json, const fs::path& folder, Description& facts) {
  if (isModelProc(json)) return readModelProc(json, folder, facts);
  readModelInfo(json, folder, facts);
}

void readGiven(const std::string& modelInfo, Description& facts) {
  const fs::path path = modelInfo;
  if (trim(modelInfo).starts_with('{')) {
    readDescription(JsonValue::parse(modelInfo, "the model-info text"), {}, facts);
  } else if (lowercase(path.extension().string()) == ".modelinfo") {
    readGstModelInfo(path, facts);
  } else {
    readDescription(JsonValue::read(path, "model-info file"), path.parent_path(), facts);
  }
}

void readBeside(const fs::path& file, Description& facts) {
  const fs::path folder = file.parent_path();
  const auto beside = [&](const char* extension) {
    const fs::path added = file.string() + extension;
    return fs::exists(added) ? added : fs::path(file).replace_extension(extension);
  };
  if (const fs::path path = beside(".json"); fs::exists(path)) {
    const JsonValue json = JsonValue::read(path, "model-info file");
    if (isModelInfo(json) || isModelProc(json)) readDescription(json, folder, facts);
  }
  if (const fs::path path = beside(".modelinfo"); fs::exists(path)) readGstModelInfo(path, facts);
  readHuggingFace(folder, facts);
  // Repositories on the hub keep their ONNX files a folder below their configs.
  if (folder.filename() == "onnx") readHuggingFace(folder.parent_path(), facts);
  if (const fs::path path = (fs::is_directory(file) ? file : folder) / "metadata.yaml";
      fs::exists(path)) {
    readUltralytics(JsonValue::parseYaml(readTextFile(path, "metadata file"), path), facts);
  }
}

}  // namespace

Description givenFacts(const ModelOptions& options) {
  Description facts;
  if (!options.module.empty()) facts.family.offer(lowercase(trim(options.module)), kModuleOption);
  if (!options.prompts.empty()) {
    if (!options.labels.empty())
      fail<UsageError>("prompts name the classes, so leave the labels out");
    facts.labels.offer(labelsOfPrompts(options.prompts), "the prompts");
  }
  try {
    if (!options.labels.empty()) facts.labels.offer(readLabels(options.labels), options.labels);
  } catch (const Error&) {
    if (namedExternal(facts) == nullptr) throw;  // A module may read a form of its own.
    requireFile(options.labels, "label file");
  }
  if (trim(options.settings).starts_with('{')) {
    facts.settings.offer({JsonValue::parse(options.settings, "the settings text"), {}},
                         "the settings text");
  } else if (const fs::path path = options.settings; !path.empty()) {
    facts.settings.offer({JsonValue::read(path, "settings file"), path.parent_path()}, path);
  }
  if (!options.modelInfo.empty()) readGiven(options.modelInfo, facts);
  return facts;
}

Description gatherFacts(const Network& network, const fs::path& file, const ModelOptions& options) {
  Description facts = givenFacts(options);
  if (file.empty()) return facts;
  if (formatOf(file) == ModelFormat::Compiled) {
    readModelInfo(JsonValue::read(manifestOf(file), "manifest")["model_info"], {}, facts);
    return facts;
  }
  readBeside(file, facts);
  if (facts.family.value == "embedding" && facts.labels.value && readsText(file))
    facts.family = {"siglip", facts.labels.origin};
  readUltralytics(network.metadata, facts);
  // RapidOCR's exports carry their characters.
  if (const auto characters = network.metadata.find("character");
      characters != network.metadata.end()) {
    const std::vector<std::string_view> lines = split(trim(characters->second), '\n');
    facts.labels.offer({{lines.begin(), lines.end()}}, "the model's metadata");
  }
  if (formatOf(file) == ModelFormat::Tflite) readTflite(file, facts);
  if (const External* own = namedExternal(facts); own != nullptr && !own->modelInfo.empty())
    readModelInfo(JsonValue::parse(own->modelInfo, "the architecture " + own->name), {}, facts);
  return facts;
}

}  // namespace vidette
