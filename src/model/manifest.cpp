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
                  {"instruction_sets", instructionSets()},
                  {"input_quantization", quantizationOf(model.network->inputs)},
                  {"output_quantization", quantizationOf(model.network->outputs)},
                  {"model_info", Json::parse(writeModelInfo(model.info.facts))}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string checkManifest(const fs::path& compiled) {
  const JsonValue manifest = JsonValue::read(manifestOf(compiled), "manifest");
  manifest["format"].integer(kFormat, kFormat);
  const fs::path source = manifest["source"].string();
  std::string backend = manifest["backend"].string();
  const auto require = [&](const char* key, const std::string& now, const std::string& otherwise) {
    if (manifest[key].string() == now) return;
    fail(compiled.string(), " is stale: ", otherwise, ". Run 'vidette compile' again.");
  };
  require("sha256", sha256OfFile(compiled), "it is not the file that its manifest describes");
  const std::string version = backendNamed(backend).version();
  require("backend_version", version,
          concat("it was made by ", backend, " ", manifest["backend_version"].string(),
                 ", and this is ", version));
  require("instruction_sets", instructionSets(), "it was made on another kind of processor");
  // A deployment need not have the source.
  if (fs::exists(source))
    require("source_sha256", digestOfSource(source), source.string() + " has changed");
  return backend;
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
