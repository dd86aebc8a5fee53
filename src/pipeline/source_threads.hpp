#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "core/stream_telemetry.hpp"
#include "job/inputs.hpp"

namespace vidette {

/// A thread that runs inputs one after another.
struct Lane {
  std::string id{};  ///< The name to remove it by. Empty for one that takes the job's own files.
  std::vector<Input> inputs{};
  std::shared_ptr<StreamTelemetry> telemetry{};  ///< For a live source.
  std::atomic<bool> removed = false;
  bool done = false;
  std::jthread thread{};
};

/// The lanes of a job, which come and go while it runs. Any thread may use it.
class Lanes {
 public:
  using Plan = std::function<std::vector<Input>(std::vector<Input> running)>;

  /// Adds a lane for what `plan` gives. It starts in run(), after any removed one of its id.
  void add(const std::string& id, const Plan& plan);
  void addUnnamed();
  bool remove(const std::string& id);

  /// Calls `work` for each lane on its own thread, and `tick` a few times a second, until no lane
  /// is left and `keepsOpen` is false.
  void run(const std::function<void(Lane&)>& work, const std::function<void()>& tick,
           const std::function<bool()>& keepsOpen);

  std::vector<std::shared_ptr<StreamTelemetry>> telemetries() const;

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Lane> lanes_;
  bool over_ = false;
};

}  // namespace vidette
