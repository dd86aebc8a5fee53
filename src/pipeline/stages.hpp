#pragma once

#include <memory>

#include "job/source_settings.hpp"
#include "outputs/sink.hpp"
#include "util/notice.hpp"

namespace vidette {

class Executor;

struct LoadedStage {
  Stage stage;
  std::shared_ptr<Executor> executor;
};

/// A source's models, in the order that each kind runs in.
struct Stages {
  std::vector<LoadedStage> onFrames;
  std::vector<LoadedStage> forTracking;  ///< On objects, for what they look like.
  std::vector<LoadedStage> onObjects;
  std::vector<LoadedStage> onSound;
  int enlargement = 0;

  KnownClasses classes{};

  /// Of the files that they were loaded from.
  std::string fingerprint() const;

  /// Takes from `earlier` what an earlier source had too, and adds the rest to it. Throws
  /// UsageError for stages that do not go together, or do not give a class that the settings name.
  static Stages load(const SourceSettings& settings, std::vector<LoadedStage>& earlier,
                     const Notify& notify);
};

}  // namespace vidette
