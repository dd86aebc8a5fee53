#pragma once

#include <filesystem>

#include "model/inputs.hpp"
#include "model/options.hpp"
#include "model/recognize.hpp"

namespace vidette {

/// What a model is, settled from the user's options, its files, its metadata and a trial run.
struct ModelInfo {
  Description facts;
  InputRoles inputs;
  PreprocessSpec preprocess;
  std::optional<SoundSpec> sound;  ///< Set for a model that listens.
  Size trialSize{};                ///< An input size that the model is known to run at.
  std::vector<Shape> trialShapes;  ///< Of the outputs, at that size.
  /// To the trial picture or sound. Kept only while there are ways of running it to compare.
  std::shared_ptr<const Answer> answer;
  Recognition recognition;
  DecoderSpec decoding;
  std::vector<std::string> assumptions;  ///< For the user to see once.
  std::filesystem::path file;
  /// Why no picture or sound can be made into its input, for an undecoded model. Else empty.
  std::string unfeedable;

  const Family& family() const { return *recognition.family; }
  const std::string& stage() const { return decoding.stage; }

  /// Throws, saying what to set, if the model cannot be decoded rightly, and BackendError if it
  /// does not run.
  static ModelInfo of(Network& network, const std::filesystem::path& file,
                      const ModelOptions& options);
  /// The same from facts that the caller has gathered.
  static ModelInfo of(Network& network, const std::filesystem::path& file,
                      const ModelOptions& options, Description facts);
  /// For making tensors like this one without a model.
  static ModelInfo ofInput(const TensorInfo& input, const ModelOptions& options);
};

}  // namespace vidette
