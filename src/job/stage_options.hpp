#pragma once

#include "model/options.hpp"
#include "vidette/job.hpp"

namespace vidette {

inline ModelOptions optionsOf(const Stage& stage) {
  return {.model = stage.model,
          .modelInfo = stage.modelInfo,
          .labels = stage.labels,
          .classes = stage.classes,
          .confidence = stage.confidence,
          .backend = stage.backend,
          .device = stage.device,
          .backendOptions = stage.backendOptions,
          .workers = static_cast<unsigned>(stage.workers),
          .threads = static_cast<unsigned>(stage.threads),
          .module = stage.module,
          .settings = stage.settings,
          .alphabet = stage.alphabet,
          .pattern = stage.pattern,
          .gallery = stage.gallery,
          .inputShape = stage.inputShape};
}

}  // namespace vidette
