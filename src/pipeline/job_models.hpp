#pragma once

#include <mutex>

#include "job/inputs.hpp"
#include "model/executor.hpp"
#include "pipeline/stages.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {

/// What a ModelCache holds.
struct LoadedModels {
  std::mutex mutex;  ///< Held while a model loads.
  std::vector<LoadedStage> stages;
};

/// The models of a job. Any thread may use it.
class JobModels {
 public:
  JobModels(std::shared_ptr<LoadedModels> cache, Notify notify)
      : cache_(std::move(cache)), notify_(std::move(notify)) {}

  /// None for a file of records.
  Stages load(const Input& input);
  /// Unloads, once their users have ended, all but those that these use.
  void keepOnly(const std::vector<Stages>& used);
  /// Call it now and then from one thread, to find a model that has hung.
  void watch(Executor::OnHang onHang);
  std::vector<Summary::Step> steps() const;
  /// At the job's end.
  void release();

 private:
  std::shared_ptr<LoadedModels> cache_;
  Notify notify_;
  std::vector<LoadedStage> watched_;
};

Summary::Step stepOf(std::string name, const StepClock& clock);

}  // namespace vidette
