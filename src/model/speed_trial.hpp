#pragma once

#include "model/model.hpp"

namespace vidette {

/// Tells its network of the inputs that frames of 16:9 and 4:3 give.
void expectUsualShapes(const Model& model);

/// The time that its workers take for one run each.
double secondsForRun(const Model& model);

/// The process's CPU time for one run of the model alone, at a size, with all workers busy.
double cpuSecondsPerRun(const Model& model, Size input, int runs);

/// Races two ways of loading one model, for about a second: on frames a second, or on the time
/// for one frame if its options ask for low latency.
bool isClearlyFaster(const Model& challenger, const Model& holder);

struct Setup {
  std::string backend{};
  std::size_t workers = 1;
  int threads = 1;
  std::string backendSwitch{};
  bool strays = false;  ///< Its results are not those of the reference.
  bool onGpu = false;   ///< Only for the device "auto".
};

/// Remembers which setup was fastest for one file, with one set of options, on this machine.
class TrialMemory {
 public:
  TrialMemory(const Model& model, bool quantized);

  /// Nothing if there has been no trial with this version of its backend.
  std::optional<Setup> recall() const;
  /// Does nothing if the cache cannot be written.
  void remember(const Setup& setup) const;

 private:
  std::filesystem::path path_;
};

}  // namespace vidette
