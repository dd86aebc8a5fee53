#pragma once

#include <filesystem>

#include "decoders/decoder.hpp"
#include "model/inputs.hpp"
#include "model/options.hpp"

namespace vidette {

/// What a model is, settled from the user's options, its files, its metadata and a trial run.
struct ModelInfo {
  Description facts;
  InputRoles inputs;
  PreprocessSpec preprocess;
  Size trialSize{};  ///< An input size that the model is known to run at.
  Fit fit;
  Labels labels;
  std::vector<std::string> assumptions;  ///< For the user to see once.

  /// Throws, saying what to set, if the model cannot be decoded rightly, and BackendError if it
  /// does not run.
  static ModelInfo of(Network& network, const std::filesystem::path& file,
                      const ModelOptions& options);
};

}  // namespace vidette
