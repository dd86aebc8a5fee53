#pragma once

#include "model/model.hpp"

namespace vidette {

/// One request is prepared while the other computes.
inline std::size_t workersOnDevice(const ModelOptions& options) {
  return options.workers > 0 ? options.workers : 2;
}

/// Loads one model in each way that might be the fastest, and keeps the best. `blank` has the
/// file, the options and the first choice of workers and threads.
Model loadFastest(const Model& blank, const LoadOptions& load, const std::optional<Graph>& graph);

}  // namespace vidette
