#include "pipeline/source_threads.hpp"

#include <algorithm>

#include "pipeline/input_needs.hpp"
#include "util/fail.hpp"
#include "util/threads.hpp"

namespace vidette {

void SourceThreads::add(const std::string& id, const Plan& plan) {
  constexpr std::size_t kMaxThreads = 4096;
  const std::scoped_lock lock(mutex_);
  if (over_)
    fail<UsageError>("the pipeline has ended. Set the job's keepOpen to add sources at any time.");
  if (threads_.size() >= kMaxThreads)
    fail<UsageError>("at most ", kMaxThreads, " sources can run at once");
  std::vector<Input> inputs = plan(runningLocked());
  std::unique_ptr<DescriptorClaim> descriptors;
  if (const Input& first = inputs.front(); first.live())
    descriptors =
        std::make_unique<DescriptorClaim>(descriptorsFor(first), "the source " + first.id);
  SourceThread& thread = threads_.emplace_back();
  thread.descriptors = std::move(descriptors);
  thread.id = inputs.front().live() ? inputs.front().id : id;
  if (inputs.front().live()) thread.telemetry = std::make_shared<StreamTelemetry>(thread.id);
  thread.inputs = std::move(inputs);
  changed_.notify_all();
}

std::vector<Input> SourceThreads::runningLocked() const {
  std::vector<Input> running;
  for (const SourceThread& thread : threads_) {
    if (thread.removed || thread.done) continue;
    running.insert(running.end(), thread.inputs.begin(), thread.inputs.end());
    if (thread.changed) running.back().settings = thread.changed;
  }
  return running;
}

std::vector<Input> SourceThreads::running() const {
  const std::scoped_lock lock(mutex_);
  return runningLocked();
}

void SourceThreads::awaitRemoved(const std::function<bool()>& giveUp) {
  std::unique_lock lock(mutex_);
  const auto isEnding = [](const SourceThread& thread) { return thread.removed && !thread.done; };
  while (std::ranges::any_of(threads_, isEnding) && !giveUp())
    changed_.wait_for(lock, std::chrono::milliseconds(100));
}

void SourceThreads::changeSite(const Input& input) {
  const std::scoped_lock lock(mutex_);
  for (SourceThread& thread : threads_) {
    if (thread.id == input.id && !thread.removed) thread.changed = input.settings;
  }
}

std::shared_ptr<const SourceSettings> SourceThreads::changedSettingsOf(
    const SourceThread& thread) const {
  const std::scoped_lock lock(mutex_);
  return thread.changed;
}

void SourceThreads::addUnnamed() {
  const std::scoped_lock lock(mutex_);
  threads_.emplace_back();
}

bool SourceThreads::remove(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return !id.empty() && std::ranges::any_of(threads_, [&](SourceThread& thread) {
    return thread.id == id && !thread.done && !thread.removed.exchange(true);
  });
}

void SourceThreads::run(const std::function<void(SourceThread&)>& work,
                        const std::function<void(SourceThread&, const Error&)>& giveUp,
                        const std::function<void()>& tick, const std::function<bool()>& keepsOpen) {
  std::unique_lock lock(mutex_);
  for (;;) {
    threads_.remove_if([](const SourceThread& thread) { return thread.done; });
    if (threads_.empty() && !keepsOpen()) break;
    std::vector<std::pair<SourceThread*, Error>> refused;
    for (auto thread = threads_.begin(); thread != threads_.end(); ++thread) {
      const auto isEarlierSelf = [&](const SourceThread& other) { return other.id == thread->id; };
      if (thread->worker.joinable() ||
          (!thread->id.empty() && std::any_of(threads_.begin(), thread, isEarlierSelf)))
        continue;
      try {
        thread->worker = startThread([this, &work, &own = *thread] {
          work(own);
          const std::scoped_lock finishing(mutex_);
          own.done = true;
          changed_.notify_all();
        });
      } catch (const Error& error) {
        thread->done = true;
        refused.emplace_back(&*thread, error);
      }
    }
    changed_.wait_for(lock, std::chrono::milliseconds(100));
    lock.unlock();
    for (const auto& [thread, error] : refused) giveUp(*thread, error);
    tick();
    lock.lock();
  }
  over_ = true;
}

std::vector<std::shared_ptr<StreamTelemetry>> SourceThreads::telemetries() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<StreamTelemetry>> all;
  for (const SourceThread& thread : threads_) {
    if (thread.telemetry && !thread.removed && !thread.done) all.push_back(thread.telemetry);
  }
  return all;
}

}  // namespace vidette
