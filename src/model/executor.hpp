#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <list>
#include <mutex>
#include <thread>

#include "model/runner.hpp"

namespace vidette {

/// Runs one model for any number of sources, on its own threads. It serves the sources in turn.
class Executor : public std::enable_shared_from_this<Executor> {
  struct Queue;

 public:
  struct Result {
    Scene scene{};
    std::exception_ptr error{};
  };

  struct Task {
    Sample sample{};
    std::shared_ptr<void> memory{};  ///< Keeps the sample alive. Released before `done` is called.
    /// Called on a worker, with the executor locked: it must be brief and must not call back.
    std::function<void(Result)> done{};
  };

  /// One stream's place in the queue. Results may come out of order.
  class Source {
   public:
    explicit Source(std::shared_ptr<Executor> executor);
    /// Cancels, and waits until no worker holds one of its pictures.
    ~Source();
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    const Model& model() const { return executor_->model(); }
    /// Throws if more than kMaxWaiting of this source's tasks wait.
    void submit(Task task);
    /// Tasks that wait or run.
    std::size_t unfinished() const;
    /// Whether a further task would only wait behind this source's own.
    bool isSaturated() const;
    /// Says that no more is coming for now, so that a partial batch need not wait.
    void hurry();
    /// No task submitted so far calls `done` once this returns.
    void cancel();

   private:
    std::shared_ptr<Executor> executor_;
    std::list<Queue>::iterator queue_;
  };

  static constexpr std::size_t kMaxWaiting = 65536;

  explicit Executor(Model model);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  const Model& model() const { return model_; }
  const RunnerClocks& clocks() const { return clocks_; }
  /// The model's gallery. The first caller makes it, and any other waits for that.
  const Gallery& gallery(const std::function<Gallery()>& enrol);
  /// How many samples it works on at once.
  std::size_t concurrency() const { return model_.workers * model_.batchSize; }

  /// Call it a few times a second. True if a batch has newly taken so long that the model must
  /// have hung. Unless it is to `Wait`, its tasks then fail and a new worker takes over.
  enum class OnHang : std::uint8_t { Wait, GiveUp, GiveUpSoon };
  bool watch(OnHang onHang);

 private:
  using Clock = std::chrono::steady_clock;

  struct Pending {
    Task task;

    Clock::time_point due;  ///< When it stops waiting for a full batch.
    Queue* queue;
    std::uint64_t generation;
  };

  struct Queue {
    std::deque<Pending> waiting;
    std::size_t running = 0;
    std::uint64_t generation = 0;
  };

  struct Worker {
    Worker(const Model& model, RunnerClocks& clocks) : runner(model, clocks) {}

    Runner runner;
    std::vector<Pending> batch;
    Clock::duration busy{};  ///< With this batch, as far as watch() has seen.
    bool overdue = false;
    bool abandoned = false;
    bool over = false;
    std::jthread thread;
  };

  void addWorker();
  void work(const std::stop_token& stop, Worker& worker);
  void finish(const std::vector<Pending>& batch, std::vector<Result> results);
  void abandon(Worker& worker);
  bool awaitBatch(std::unique_lock<std::mutex>& lock, const std::stop_token& stop);
  std::vector<Pending> takeBatch();
  static std::vector<Result> run(Runner& runner, std::vector<Pending>& batch);

  Model model_;
  RunnerClocks clocks_;
  std::mutex galleryMutex_;
  std::optional<Gallery> gallery_;

  mutable std::mutex mutex_;  ///< Guards the queues. Never held while a model runs.
  std::condition_variable_any submitted_;
  std::condition_variable finished_;
  std::uint64_t changes_ = 0;  ///< Counts what a waiting worker should look at again.
  std::list<Queue> queues_;    ///< The longest unserved first.
  Clock::time_point watched_;
  std::optional<Clock::duration> slowest_;
  int hangsInARow_ = 0;
  std::list<Worker> workers_;
};

/// Waits for the result of one sample.
Scene runOnce(const std::shared_ptr<Executor>& executor, const Sample& sample);

}  // namespace vidette
