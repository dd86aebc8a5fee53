#include "core/text.hpp"
#include "core/text_file.hpp"
#include "model/model_file.hpp"
#include "model/readers/label_file.hpp"
#include "model/readers/readers.hpp"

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
  } else if (path.extension() == ".modelinfo") {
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

Description gatherFacts(const Network& network, const fs::path& file, const std::string& modelInfo,
                        const std::string& labels) {
  Description facts;
  if (!labels.empty()) facts.labels.offer(readLabels(labels), labels);
  if (!modelInfo.empty()) readGiven(modelInfo, facts);
  if (formatOf(file) == ModelFormat::Compiled) {
    readModelInfo(JsonValue::read(manifestOf(file), "manifest")["model_info"], {}, facts);
    return facts;
  }
  readBeside(file, facts);
  readUltralytics(network.metadata, facts);
  if (formatOf(file) == ModelFormat::Tflite) readTflite(file, facts);
  return facts;
}

}  // namespace vidette
