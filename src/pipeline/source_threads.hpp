#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "core/stream_telemetry.hpp"
#include "job/inputs.hpp"
#include "util/descriptors.hpp"
#include "vidette/error.hpp"

namespace vidette {

/// A thread that runs inputs one after another.
struct SourceThread {
  std::string id{};  ///< The name to remove it by. Empty for one that takes the job's own files.
  std::vector<Input> inputs{};
  std::shared_ptr<StreamTelemetry> telemetry{};  ///< For a live source.
  std::unique_ptr<DescriptorClaim> descriptors{};
  std::atomic<bool> removed = false;
  bool done = false;
  std::shared_ptr<const SourceSettings> changed{};  ///< Its latest, if it has been given others.
  std::jthread worker{};
};

/// The threads of a job, which come and go while it runs. Any thread may use it.
class SourceThreads {
 public:
  using Plan = std::function<std::vector<Input>(std::vector<Input> running)>;

  /// Adds a thread for what `plan` gives. It starts in run(), after any removed one of its id.
  void add(const std::string& id, const Plan& plan);
  void addUnnamed();
  bool remove(const std::string& id);
  /// Those that have not been removed, as they are set now.
  std::vector<Input> running() const;
  /// Waits until the removed ones have ended, or `giveUp` is true.
  void awaitRemoved(const std::function<bool()>& giveUp);
  /// Gives a running live source the settings of `input`, which differ only in their site.
  void changeSite(const Input& input);
  /// Null if it has been given no others.
  std::shared_ptr<const SourceSettings> changedSettingsOf(const SourceThread& thread) const;

  /// Calls `work` for each thread on its own thread, and `tick` a few times a second, until no
  /// thread is left and `keepsOpen` is false. `giveUp` hears of one that the system has no thread
  /// for.
  void run(const std::function<void(SourceThread&)>& work,
           const std::function<void(SourceThread&, const Error&)>& giveUp,
           const std::function<void()>& tick, const std::function<bool()>& keepsOpen);

  std::vector<std::shared_ptr<StreamTelemetry>> telemetries() const;

 private:
  std::vector<Input> runningLocked() const;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::list<SourceThread> threads_;
  bool over_ = false;
};

}  // namespace vidette
