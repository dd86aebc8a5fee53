#include "model/manifest.hpp"

#include <nlohmann/json.hpp>

#include "backends/registry.hpp"
#include "model/model_file.hpp"
#include "model/readers/readers.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/processor.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

/// OpenVINO's and Paddle's weights are in a second file, and TensorFlow's in a folder.
std::string digestOfSource(const fs::path& source) {
  if (fs::is_directory(source)) return digestOfSource(source / "saved_model.pb");
  std::string digest = sha256OfFile(source);
  for (const char* extension : {".bin", ".pdiparams", ".onnx.data", ".onnx_data"}) {
    const fs::path weights = fs::path(source).replace_extension(extension);
    if (fs::exists(weights)) digest = sha256Of(digest + sha256OfFile(weights));
  }
  return digest;
}

Json quantizationOf(const std::vector<TensorInfo>& tensors) {
  Json list = Json::array();
  for (const TensorInfo& tensor : tensors)
    list.push_back({tensor.quantization.scale, tensor.quantization.zeroPoint});
  return list;
}

void setQuantization(const JsonValue& list, std::vector<TensorInfo>& tensors) {
  const std::vector<JsonValue> items = list.items();
  if (items.size() != tensors.size()) list.refuse("one entry for each tensor");
  for (std::size_t i = 0; i < items.size(); ++i)
    tensors[i].quantization = {items[i].numbers(2)[0], items[i].numbers(2)[1]};
}

}  // namespace

std::string describeCompiled(const Model& model, const fs::path& compiled) {
  const Json json{{"format", kFormat},
                  {"sha256", sha256OfFile(compiled)},
                  {"source", fs::absolute(model.file).string()},
                  {"source_sha256", digestOfSource(model.file)},
                  {"backend", model.backend},
                  {"backend_version", backendNamed(model.backend).version()},
                  {"device", model.network->device},
                  {"precision", model.options.precision},
                  {"input_shapes", model.fixedShapes},
                  {"instruction_sets", instructionSets()},
                  {"input_quantization", quantizationOf(model.network->inputs)},
                  {"output_quantization", quantizationOf(model.network->outputs)},
                  {"model_info", Json::parse(writeModelInfo(model.info.facts))}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Manifest Manifest::of(const fs::path& compiled) {
  const JsonValue json = JsonValue::read(manifestOf(compiled), "manifest");
  json["format"].integer(kFormat, kFormat);
  Manifest manifest{.source = json["source"].string(),
                    .backend = json["backend"].string(),
                    .backendVersion = json["backend_version"].string(),
                    .device = json["device"].string(),
                    .precision = json["precision"] ? json["precision"].string() : "fp32",
                    .modelInfo = json["model_info"].dump()};
  if (const JsonValue shapes = json["input_shapes"]) {
    auto& fixed = manifest.inputShapes.emplace();
    for (const std::string& name : shapes.keys()) {
      for (const JsonValue& extent : shapes[name].items())
        fixed[name].push_back(extent.integer(kDynamic, INT32_MAX));
    }
  }
  return manifest;
}

void refuseStale(const fs::path& compiled, const std::string& reason) {
  fail(compiled.string(), " is stale: ", reason, ". Run 'vidette compile' again.");
}

void Manifest::check(const fs::path& compiled) {
  const JsonValue manifest = JsonValue::read(manifestOf(compiled), "manifest");
  const fs::path source = manifest["source"].string();
  const auto require = [&](const char* key, const std::string& now, const std::string& otherwise) {
    if (manifest[key].string() != now) refuseStale(compiled, otherwise);
  };
  require("sha256", sha256OfFile(compiled), "it is not the file that its manifest describes");
  require("instruction_sets", instructionSets(), "it was made on another kind of processor");
  // A deployment need not have the source.
  if (fs::exists(source))
    require("source_sha256", digestOfSource(source), source.string() + " has changed");
}

void applyManifest(const fs::path& compiled, Network& network) {
  const JsonValue manifest = JsonValue::read(manifestOf(compiled), "manifest");
  if (manifest["device"].string() != network.device) {
    fail("it was compiled for the device ", manifest["device"].string(), ", not ", network.device);
  }
  setQuantization(manifest["input_quantization"], network.inputs);
  setQuantization(manifest["output_quantization"], network.outputs);
}

}  // namespace vidette
