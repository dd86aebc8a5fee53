#pragma once

#include <map>
#include <set>
#include <thread>

#include "nvr/cameras.hpp"

namespace vidette::nvr {

/// Keeps a pipeline analysing each camera as its settings say, and starts again whatever fails.
class Analysis {
 public:
  struct Status {
    NvrCamera::Analysis mode = NvrCamera::Analysis::Off;  ///< What it gets at present.
    std::uint64_t inferences = 0;
    double inferencesPerSecond = 0;
    std::string telemetry{};
  };

  Analysis(const Cameras& cameras, std::function<void(const Result&)> onResult, Tell tell);

  std::map<std::string, Status> statuses() const;
  /// A camera in the background is analysed in full for as long as this is held.
  std::shared_ptr<void> focusOn(const std::string& id);

 private:
  /// All that a camera's source is made from.
  struct Plan {
    const Camera* camera = nullptr;
    NvrCamera::Analysis mode = NvrCamera::Analysis::Off;
    std::string signature{};
    int interval = 1;
    double backgroundSeconds = 0;

    bool operator==(const Plan&) const = default;
  };

  struct Running {
    Plan plan{};
    std::shared_ptr<Camera> camera{};  ///< Held, so that no other gets its address.
    Clock::time_point since{};
    std::uint64_t frames = 0;
    Clock::time_point advanced = Clock::now();  ///< When those last grew, or could not.
  };

  void work(const std::stop_token& stop);
  void runPipeline(const std::stop_token& stop);
  void follow(Pipeline& pipeline, std::map<std::string, Running>& running);
  void reload(Pipeline& pipeline, const std::vector<Channel>& channels,
              std::map<std::string, Running>& running);
  void watchForStall(const std::string& id, Running& running);
  Plan planFor(const Channel& channel, const Plan& earlier) const;
  Source sourceFor(const Channel& channel, const Plan& plan) const;
  void report(const std::vector<SourceStatus>& sources,
              const std::map<std::string, Running>& running);

  std::shared_ptr<const NvrJob> job_;  ///< What the pipeline was last given.
  const Cameras& cameras_;
  std::function<void(const Result&)> onResult_;
  Tell tell_;

  mutable std::mutex mutex_;  ///< Guards what follows.
  std::multiset<std::string> focused_;
  std::map<std::string, std::uint64_t> inferences_;
  std::map<std::string, std::uint64_t> frames_;
  std::map<std::string, Status> statuses_;
  Clock::time_point reported_;

  std::jthread thread_;
};

}  // namespace vidette::nvr
