#pragma once

#include <memory>

#include "core/notice.hpp"
#include "vidette/job.hpp"

namespace vidette {

class Executor;

struct LoadedStage {
  Stage stage;
  std::shared_ptr<Executor> executor;
};

/// A job's models, in the order that each kind runs in.
struct Stages {
  std::vector<LoadedStage> onFrames;
  std::vector<LoadedStage> onObjects;
  std::vector<LoadedStage> onSound;
  int enlargement = 0;

  /// Throws UsageError for stages that do not go together.
  static Stages load(const Job& job, const Notify& notify);
};

}  // namespace vidette
