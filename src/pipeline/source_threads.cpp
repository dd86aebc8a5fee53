#include "pipeline/source_threads.hpp"

#include <algorithm>

#include "util/fail.hpp"

namespace vidette {

void Lanes::add(const std::string& id, const Plan& plan) {
  constexpr std::size_t kMaxLanes = 4096;
  const std::scoped_lock lock(mutex_);
  if (over_)
    fail<UsageError>("the pipeline has ended. Set the job's keepOpen to add sources at any time.");
  if (lanes_.size() >= kMaxLanes)
    fail<UsageError>("at most ", kMaxLanes, " sources can run at once");
  std::vector<Input> running;
  for (const Lane& lane : lanes_) {
    if (!lane.removed && !lane.done)
      running.insert(running.end(), lane.inputs.begin(), lane.inputs.end());
  }
  std::vector<Input> inputs = plan(std::move(running));
  Lane& lane = lanes_.emplace_back();
  lane.id = inputs.front().live() ? inputs.front().id : id;
  if (inputs.front().live()) lane.telemetry = std::make_shared<StreamTelemetry>(lane.id);
  lane.inputs = std::move(inputs);
  changed_.notify_all();
}

void Lanes::addUnnamed() {
  const std::scoped_lock lock(mutex_);
  lanes_.emplace_back();
}

bool Lanes::remove(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return !id.empty() && std::ranges::any_of(lanes_, [&](Lane& lane) {
    return lane.id == id && !lane.done && !lane.removed.exchange(true);
  });
}

void Lanes::run(const std::function<void(Lane&)>& work, const std::function<void()>& tick,
                const std::function<bool()>& keepsOpen) {
  std::unique_lock lock(mutex_);
  for (;;) {
    lanes_.remove_if([](const Lane& lane) { return lane.done; });
    if (lanes_.empty() && !keepsOpen()) break;
    for (auto lane = lanes_.begin(); lane != lanes_.end(); ++lane) {
      const auto isEarlierSelf = [&](const Lane& other) { return other.id == lane->id; };
      if (lane->thread.joinable() ||
          (!lane->id.empty() && std::any_of(lanes_.begin(), lane, isEarlierSelf)))
        continue;
      lane->thread = std::jthread([this, &work, &own = *lane] {
        work(own);
        const std::scoped_lock finishing(mutex_);
        own.done = true;
        changed_.notify_all();
      });
    }
    changed_.wait_for(lock, std::chrono::milliseconds(100));
    lock.unlock();
    tick();
    lock.lock();
  }
  over_ = true;
}

std::vector<std::shared_ptr<StreamTelemetry>> Lanes::telemetries() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<StreamTelemetry>> all;
  for (const Lane& lane : lanes_) {
    if (lane.telemetry && !lane.removed && !lane.done) all.push_back(lane.telemetry);
  }
  return all;
}

}  // namespace vidette
