#include "model/loader.hpp"

#include <algorithm>

#include "backends/registry.hpp"
#include "model/manifest.hpp"
#include "model/model_file.hpp"
#include "model/readers/readers.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {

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
  if (options.compiled) options.precision = parsePrecision(Manifest::of(file).precision);
  try {
    std::unique_ptr<Network> network = backendNamed(backend).load(
        format == ModelFormat::Tflite ? withSoundSignatures(file) : file, options);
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
