#pragma once

#include "backends/backend.hpp"
#include "vidette/error.hpp"

namespace vidette {

/// One backend cannot load or run a model. Another may.
class BackendError : public Error {
 public:
  using Error::Error;
};

/// The backends to try for a file. `wanted` is a name or "auto".
std::vector<std::string> candidateBackends(const std::filesystem::path& file,
                                           const std::string& wanted);

/// Throws BackendError, with the backend's name in its message.
std::unique_ptr<Network> loadNetwork(const std::filesystem::path& file, const std::string& backend,
                                     LoadOptions options);

}  // namespace vidette
