#pragma once

#include "model/model.hpp"

// The JSON file beside a compiled model: what it was made from and for, and its description.

namespace vidette {

std::string describeCompiled(const Model& model, const std::filesystem::path& compiled);

struct Manifest {
  std::filesystem::path source{};
  std::string backend{};
  std::string backendVersion{};
  std::string device{};
  std::string precision{};
  std::optional<std::map<std::string, Shape>> inputShapes{};  ///< Those that were fixed.
  std::string modelInfo{};

  static Manifest of(const std::filesystem::path& compiled);
  /// Throws if the model or its source has changed, or it is for another kind of processor.
  static void check(const std::filesystem::path& compiled);
};

[[noreturn]] void refuseStale(const std::filesystem::path& compiled, const std::string& reason);

/// Restores what a runtime does not store: the tensors' quantisation.
void applyManifest(const std::filesystem::path& compiled, Network& network);

}  // namespace vidette
