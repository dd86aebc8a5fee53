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
  std::vector<Input> running;
  for (const SourceThread& thread : threads_) {
    if (!thread.removed && !thread.done)
      running.insert(running.end(), thread.inputs.begin(), thread.inputs.end());
  }
  std::vector<Input> inputs = plan(std::move(running));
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
