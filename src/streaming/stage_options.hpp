#pragma once

#include "model/options.hpp"
#include "vidette/job.hpp"

namespace vidette {

inline ModelOptions optionsOf(const Stage& stage) {
  ModelOptions options{.model = stage.model,
                       .modelInfo = stage.modelInfo,
                       .labels = stage.labels,
                       .classes = stage.classes,
                       .backend = stage.backend,
                       .device = stage.device,
                       .backendOptions = stage.backendOptions};
  options.confidence = stage.confidence.value_or(options.confidence);
  return options;
}

}  // namespace vidette
