#include "model/executor.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <set>
#include <utility>

#include "util/fail.hpp"
#include "util/threads.hpp"

namespace vidette {

Executor::Executor(Model model) : model_(std::move(model)) {
  for (std::size_t i = 0; i < model_.workers; ++i) addWorker();
}

Executor::~Executor() = default;

const Gallery& Executor::gallery(const std::function<Gallery()>& enrol) {
  const std::scoped_lock lock(galleryMutex_);
  if (!gallery_) gallery_ = enrol();
  return *gallery_;
}

void Executor::addWorker() {
  Worker& worker = workers_.emplace_back(model_, clocks_);
  worker.thread = startThread([this, &worker](const std::stop_token& stop) { work(stop, worker); });
}

void Executor::work(const std::stop_token& stop, Worker& worker) {
  pthread_setname_np(pthread_self(), "vdt-worker");
  // A decoder is one thread that feeds all workers. With only an equal share of a core it falls
  // behind, and then they idle. On Linux this changes the calling thread alone.
  constexpr int kStepsDown = 5;
  [[maybe_unused]] const int niceness = nice(model_.options.lowLatency ? 0 : kStepsDown);
  std::unique_lock lock(mutex_);
  while (awaitBatch(lock, stop)) {
    worker.batch = takeBatch();
    worker.busy = {};
    worker.overdue = false;
    lock.unlock();
    submitted_.notify_one();  // What is left may be another worker's batch.
    const Clock::time_point start = Clock::now();
    std::vector<Result> results = run(worker.runner, worker.batch);
    lock.lock();
    if (worker.abandoned) break;
    slowest_ = std::max(slowest_.value_or(Clock::duration()), Clock::now() - start);
    hangsInARow_ = 0;
    finish(std::exchange(worker.batch, {}), std::move(results));
  }
  worker.over = true;
}

void Executor::finish(const std::vector<Pending>& batch, std::vector<Result> results) {
  for (std::size_t i = 0; i < batch.size(); ++i) {
    Queue& queue = *batch[i].queue;
    --queue.running;
    if (batch[i].generation == queue.generation) batch[i].task.done(std::move(results[i]));
  }
  finished_.notify_all();
}

bool Executor::watch(OnHang onHang) {
  using std::chrono::seconds;
  std::list<Worker> gone;  // Joined after the lock is let go.
  std::vector<Pending> refused;
  const std::scoped_lock lock(mutex_);
  // A process that was paused has not hung.
  const Clock::time_point now = Clock::now();
  const auto step = std::min<Clock::duration>(now - std::exchange(watched_, now), seconds(1));
  // A model that has never answered may only be slow, so it gets longer each time.
  const Clock::duration least = slowest_ ? seconds(onHang == OnHang::GiveUpSoon ? 4 : 15)
                                         : seconds(15 << std::min(hangsInARow_, 6));
  const Clock::duration patience = std::max(least, 20 * slowest_.value_or(Clock::duration()));
  bool news = false;
  std::size_t working = 0;
  for (auto next = workers_.begin(); next != workers_.end();) {
    const auto place = next++;
    Worker& worker = *place;
    if (!worker.abandoned && !worker.batch.empty() && (worker.busy += step) > patience) {
      news = !std::exchange(worker.overdue, true) || news;
      if (onHang != OnHang::Wait) abandon(worker);
    }
    if (worker.over) gone.splice(gone.end(), workers_, place);
    if (!worker.abandoned) ++working;
  }
  constexpr std::size_t kMostLeftBehind = 8;
  for (; working < model_.workers && workers_.size() < model_.workers + kMostLeftBehind; ++working)
    addWorker();
  if (working == 0) {
    refused = takeBatch();
    const Error error(
        concat("the model ", model_.stage(), " has hung too often. Restart the process."));
    finish(refused, std::vector<Result>(refused.size(), {.error = std::make_exception_ptr(error)}));
  }
  return news;
}

// A thread cannot be ended from outside, so all that it uses is kept for good.
void Executor::abandon(Worker& worker) {
  static auto& kept = *new std::set<std::shared_ptr<Executor>>;
  static std::mutex keptMutex;
  const std::scoped_lock lock(keptMutex);
  kept.insert(shared_from_this());
  worker.abandoned = true;
  ++hangsInARow_;
  worker.runner.interrupt();
  const sched_param none{};
  pthread_setschedparam(worker.thread.native_handle(), SCHED_IDLE, &none);
  const Error error(concat("the model ", model_.stage(), " hangs: it has not answered for ",
                           worker.busy / std::chrono::seconds(1), " s"));
  finish(worker.batch,
         std::vector<Result>(worker.batch.size(), {.error = std::make_exception_ptr(error)}));
}

bool Executor::awaitBatch(std::unique_lock<std::mutex>& lock, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::size_t waiting = 0;
    Clock::time_point due = Clock::time_point::max();
    for (const Queue& queue : queues_) {
      waiting += queue.waiting.size();
      if (!queue.waiting.empty()) due = std::min(due, queue.waiting.front().due);
    }
    if (waiting >= model_.batchSize || Clock::now() >= due) return true;
    const auto changed = [this, seen = changes_] { return changes_ != seen; };
    if (waiting == 0) {
      submitted_.wait(lock, stop, changed);
    } else {
      submitted_.wait_until(lock, stop, due, changed);
    }
  }
  return false;
}

std::vector<Executor::Pending> Executor::takeBatch() {
  std::vector<Pending> batch;
  const auto canJoin = [&](const Queue& queue) {
    return !queue.waiting.empty() &&
           (batch.empty() || queue.waiting.front().task.sample.placement.input ==
                                 batch.front().task.sample.placement.input);
  };
  while (batch.size() < model_.batchSize) {
    const auto next = std::ranges::find_if(queues_, canJoin);
    if (next == queues_.end()) break;
    batch.push_back(std::move(next->waiting.front()));
    next->waiting.pop_front();
    ++next->running;
    queues_.splice(queues_.end(), queues_, next);
  }
  ++changes_;
  return batch;
}

std::vector<Executor::Result> Executor::run(Runner& runner, std::vector<Pending>& batch) {
  std::vector<Result> results(batch.size());
  try {
    std::vector<Sample> samples;
    samples.reserve(batch.size());
    for (const Pending& pending : batch) samples.push_back(pending.task.sample);
    std::vector<Scene> scenes = runner.run(samples);
    for (std::size_t i = 0; i < batch.size(); ++i) results[i].scene = std::move(scenes[i]);
  } catch (...) {
    for (Result& result : results) result.error = std::current_exception();
  }
  for (Pending& pending : batch) pending.task.memory.reset();
  return results;
}

Executor::Source::Source(std::shared_ptr<Executor> executor) : executor_(std::move(executor)) {
  const std::scoped_lock lock(executor_->mutex_);
  queue_ = executor_->queues_.emplace(executor_->queues_.begin());
}

Executor::Source::~Source() {
  cancel();
  std::unique_lock lock(executor_->mutex_);
  executor_->finished_.wait(lock, [this] { return queue_->running == 0; });
  executor_->queues_.erase(queue_);
}

void Executor::Source::submit(Task task) {
  const Model& model = executor_->model_;

  const auto due = Clock::now() + std::chrono::milliseconds(model.options.batchTimeoutMs);
  {
    const std::scoped_lock lock(executor_->mutex_);
    if (queue_->waiting.size() >= kMaxWaiting) {
      fail("more than ", kMaxWaiting, " images from one source are queued for the model");
    }
    queue_->waiting.push_back({std::move(task), due, &*queue_, queue_->generation});
    ++executor_->changes_;
  }
  executor_->submitted_.notify_one();
}

std::size_t Executor::Source::unfinished() const {
  const std::scoped_lock lock(executor_->mutex_);
  return queue_->waiting.size() + queue_->running;
}

bool Executor::Source::isSaturated() const {
  const std::scoped_lock lock(executor_->mutex_);
  std::size_t busy = 0;
  for (const Queue& queue : executor_->queues_) busy += queue.waiting.size() + queue.running;
  const std::size_t waiting = queue_->waiting.size();
  const std::size_t concurrency = executor_->concurrency();
  return waiting + queue_->running >= concurrency ||
         (busy >= concurrency && waiting >= executor_->model_.batchSize);
}

void Executor::Source::hurry() {
  {
    const std::scoped_lock lock(executor_->mutex_);
    for (Pending& pending : queue_->waiting) pending.due = {};
    ++executor_->changes_;
  }
  executor_->submitted_.notify_all();
}

void Executor::Source::cancel() {
  std::deque<Pending> dropped;  // Released after the lock: pictures go back to their pools.
  const std::scoped_lock lock(executor_->mutex_);
  ++queue_->generation;
  dropped.swap(queue_->waiting);
}

Scene runOnce(const std::shared_ptr<Executor>& executor, const Sample& sample) {
  std::promise<Executor::Result> promise;
  Executor::Source source(executor);
  source.submit(
      {sample, nullptr, [&](Executor::Result result) { promise.set_value(std::move(result)); }});
  source.hurry();
  Executor::Result result = promise.get_future().get();
  if (result.error) std::rethrow_exception(result.error);
  return std::move(result.scene);
}

}  // namespace vidette
