#pragma once

#include <map>
#include <mutex>

#include "core/telemetry.hpp"
#include "job/inputs.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {

/// The running totals of a job. Any thread may use it.
class JobStatistics {
 public:
  void expect(const std::vector<Input>& inputs);

  /// A stream's track ids rise, so those above `newestTrack` are new. Returns the newest.
  std::uint64_t addFrame(const Scene& scene, std::uint64_t newestTrack);
  void addWindow(const Scene& window);
  void addOutage(const std::string& id);
  void addLoss(std::uint64_t frames);
  void addNothingHidden(const std::string& id);
  void addSteps(const std::vector<Summary::Step>& steps);
  void setFraction(const Input& input, double fraction);
  void finish(const Input& input, bool failed);

  Progress progress() const;
  Summary summary() const;

  StepClock writing;

 private:
  mutable std::mutex mutex_;
  Summary summary_;
  std::map<std::string, Summary::Class> classes_;
  std::map<std::pair<std::string, std::string>, std::uint64_t> events_;  ///< By name and kind.
  double totalWeight_ = 0;
  double finishedWeight_ = 0;
  std::map<const Input*, double> runningWeights_;
};

}  // namespace vidette
