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
  Fit fit;
  Labels labels;
  std::vector<std::string> assumptions;  ///< For the user to see once.

  /// Throws, saying what to set, if the model cannot be decoded rightly.
  static ModelInfo of(Network& network, const std::filesystem::path& file,
                      const ModelOptions& options);
};

}  // namespace vidette
