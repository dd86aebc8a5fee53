#pragma once

#include "model/model.hpp"

namespace vidette {

/// Whether loading a second runtime would cost more than it could save.
bool isQuick(const Model& model);

/// The process's CPU time for one run of the model alone, at a size, with all workers busy.
double cpuSecondsPerRun(const Model& model, Size input, int runs);

/// Races two ways of loading one model, for about a second: on frames a second, or on the time
/// for one frame if its options ask for low latency.
bool isClearlyFaster(const Model& challenger, const Model& holder);

struct Setup {
  std::string backend{};
  std::size_t workers = 1;
  int threads = 1;
  bool strays = false;  ///< Its results are not those of the reference.
};

/// Remembers which setup was fastest for one file, with one set of options, on this machine.
class TrialMemory {
 public:
  TrialMemory(const Model& model, bool quantized, bool half);

  /// Nothing if there has been no trial.
  std::optional<Setup> recall() const;
  /// Does nothing if the cache cannot be written.
  void remember(const Setup& setup) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vidette
