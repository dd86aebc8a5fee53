#include "model/loader.hpp"

#include <algorithm>

#include "backends/registry.hpp"
#include "model/catalog/scripts.hpp"
#include "model/manifest.hpp"
#include "model/model_file.hpp"
#include "model/readers/readers.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

std::filesystem::path halfCopyOf(const std::filesystem::path& file) {
  std::filesystem::path copy =
      cacheFolder() / "half" / (keyOfFile(file, VIDETTE_VERSION) + ".onnx");
  if (!std::filesystem::exists(copy)) {
    PartialFile partial(copy);
    runExportScript("half.py", {file, partial.path()}, true);
    partial.commit();
  }
  return copy;
}

}  // namespace

std::vector<std::string> candidateBackends(const std::filesystem::path& file,
                                           const std::string& wanted) {
  const std::string backend(ownBackendName(wanted));
  const ModelFormat format = formatOf(file);
  if (format == ModelFormat::Compiled) Manifest::check(file);
  std::vector<std::string> able = format == ModelFormat::Compiled
                                      ? std::vector{Manifest::of(file).backend}
                                      : backendsFor(format);
  if (backend == "auto") return able;
  requireBackendName(backend);
  if (std::ranges::count(able, backend) == 0)
    fail(backend, " cannot read ", file.string(), "; ", join(able, " or "), " can");
  return {backend};
}

std::unique_ptr<Network> loadNetwork(const std::filesystem::path& file, const std::string& backend,
                                     LoadOptions options) {
  const ModelFormat format = formatOf(file);
  options.compiled = format == ModelFormat::Compiled;
  if (options.compiled) {
    const Manifest manifest = Manifest::of(file);
    options.precision = parsePrecision(manifest.precision);
    if (options.device.kind == "auto") options.device = parseDevice(manifest.device);
  }
  if (options.device.kind != "cpu" && options.device.kind != "auto")
    options.cacheStem = cacheFolder() / "engines" / keyOfFile(file, VIDETTE_VERSION);
  try {
    Backend& runtime = backendNamed(backend);
    std::filesystem::path source = format == ModelFormat::Tflite ? withSoundSignatures(file) : file;
    if (options.precision == Precision::Fp16 && !options.compiled &&
        runtime.needsHalfGraph(options.device))
      source = halfCopyOf(file);
    std::unique_ptr<Network> network = runtime.load(source, options);
    if (format == ModelFormat::Tflite) readTfliteTensors(file, *network);
    if (options.compiled) applyManifest(file, *network);
    return network;
  } catch (const Error& error) {
    fail<BackendError>(backend, ": ", error.what());
  } catch (const std::exception& error) {
    fail<BackendError>(backend,
                       ": the file is cut short, damaged or not supported: ", error.what());
  }
}

}  // namespace vidette
