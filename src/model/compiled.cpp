#include "model/compiled.hpp"

#include "backends/registry.hpp"
#include "model/loader.hpp"
#include "model/manifest.hpp"
#include "model/model_file.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

/// Whether it was calibrated on a video, which is no longer at hand.
bool wasQuantized(const fs::path& compiled, const Manifest& manifest) {
  const auto quantizes = [](const fs::path& file) {
    const std::string start = readStart(file, 64 * kMebibyte);
    return start.find("QuantizeLinear") != std::string::npos ||
           start.find("FakeQuantize") != std::string::npos;
  };
  return formatOf(manifest.source) == ModelFormat::Onnx && quantizes(compiled) &&
         !quantizes(manifest.source);
}

/// An early manifest does not state them, but the file may still show them.
std::map<std::string, Shape> inputShapesOf(const fs::path& compiled, const Manifest& manifest) {
  if (manifest.inputShapes) return *manifest.inputShapes;
  std::map<std::string, Shape> shapes;
  try {
    const auto stale = loadNetwork(compiled, manifest.backend, {parseDevice(manifest.device)});
    for (const TensorInfo& input : stale->inputs) {
      if (std::ranges::count(input.shape, kDynamic) == 0) shapes[input.name] = input.shape;
    }
  } catch (const BackendError&) {
    shapes.clear();
  }
  return shapes;
}

void rebuild(const fs::path& compiled, const Manifest& manifest, const fs::path& output) {
  ModelOptions options;
  options.model = manifest.source;
  options.modelInfo = manifest.modelInfo;
  options.backend = manifest.backend;
  options.device = manifest.device;
  options.precision = manifest.precision;
  const Model model = Model::load(options, [](const std::string& /*said when it is used*/) {},
                                  {.inputShapes = inputShapesOf(compiled, manifest)});
  storeCompiled(model, output);
}

}  // namespace

void storeCompiled(const Model& model, const fs::path& output) {
  PartialFile compiled(output);
  model.network->save(compiled.path());
  try {
    const LoadOptions stored{.device = parseDevice(model.network->device),
                             .precision = parsePrecision(model.options.precision),
                             .compiled = true};
    backendNamed(model.backend).load(compiled.path(), stored);
  } catch (const std::exception& error) {
    fail(model.backend, " cannot load what it has compiled: ", error.what());
  }
  writeWholeFile(manifestOf(output), describeCompiled(model, compiled.path()));
  compiled.commit();
}

fs::path upToDate(const fs::path& file, const Notify& notify) {
  if (formatOf(file) != ModelFormat::Compiled) return file;
  const Manifest manifest = Manifest::of(file);
  const std::string version = backendNamed(manifest.backend).version();
  if (manifest.backendVersion == version) return file;
  Manifest::check(file);
  const std::string stale = concat("made by ", manifest.backend, " ", manifest.backendVersion,
                                   ", but the installed version is ", version);
  if (!fs::exists(manifest.source) || wasQuantized(file, manifest)) {
    // What ONNX Runtime stores is ONNX, which its later versions run.
    if (manifest.backend != "onnxruntime") refuseStale(file, "it was " + stale);
    notify(concat(file.filename().string(), " was ", stale,
                  ". It runs as it is, and may be faster after 'vidette compile'."));
    return file;
  }
  fs::path rebuilt = cacheFolder() / "rebuilt" /
                     sha256Of(sha256OfFile(manifestOf(file)) + version).substr(0, 16) /
                     file.filename();
  if (!fs::exists(rebuilt)) {
    notify(concat(file.filename().string(), " was ", stale, ". Compiling it again from ",
                  manifest.source.string()));
    rebuild(file, manifest, rebuilt);
  }
  return rebuilt;
}

}  // namespace vidette
