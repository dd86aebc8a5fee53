#pragma once

#include "model/model.hpp"

namespace vidette {

/// Whether loading a second runtime would cost more than it could save.
bool isQuick(const Model& model);

/// Races one model on two backends, for about a second.
bool isClearlyFaster(const Model& challenger, const Model& holder);

/// Remembers which backend was fastest for one file, with one set of options, on this machine.
class TrialMemory {
 public:
  explicit TrialMemory(const Model& model);

  /// Empty if there has been no trial.
  std::string recall() const;
  /// Does nothing if the cache cannot be written.
  void remember(const std::string& backend) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vidette
