#pragma once

#include <atomic>
#include <deque>
#include <thread>

#include "nvr/basics.hpp"

namespace vidette::nvr {

/// Does jobs in order on a thread of its own, so that whoever gives them never waits.
class Worker {
 public:
  explicit Worker(Tell tell)
      : tell_(std::move(tell)), thread_(std::bind_front(&Worker::work, this)) {}

  /// Whether it would take a job that holds a picture.
  bool hasRoom() const {
    const std::scoped_lock lock(mutex_);
    return jobs_.size() < kMaxJobs && bytes_ <= kMaxBytes;
  }

  /// `bytes` is what the job holds. It is dropped if too much waits already.
  void give(std::size_t bytes, std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    if (bytes == 0 ? jobs_.size() >= kMaxLightJobs
                   : jobs_.size() >= kMaxJobs || bytes_ > kMaxBytes) {
      ++dropped_;
      return;
    }
    bytes_ += bytes;
    jobs_.emplace_back(bytes, std::move(job));
    given_.notify_one();
  }

  std::uint64_t dropped() const { return dropped_; }

 private:
  static constexpr std::size_t kMaxJobs = 256;
  static constexpr std::size_t kMaxLightJobs = 16'384;
  static constexpr std::size_t kMaxBytes = 24 << 20;

  void work(const std::stop_token& stop) {
    // At the end, what waits gets a moment.
    std::optional<Clock::time_point> end;
    std::unique_lock lock(mutex_);
    while (given_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
      if (stop.stop_requested() && !end) end = Clock::now() + std::chrono::seconds(2);
      if (end && Clock::now() > *end) return;
      const auto [bytes, job] = std::move(jobs_.front());
      jobs_.pop_front();
      bytes_ -= bytes;
      lock.unlock();
      try {
        job();
      } catch (const std::exception& error) {
        ++dropped_;
        tell_({Notice::Kind::Failure, error.what()});
      }
      lock.lock();
    }
  }

  Tell tell_;
  mutable std::mutex mutex_;
  std::condition_variable_any given_;
  std::deque<std::pair<std::size_t, std::function<void()>>> jobs_;
  std::size_t bytes_ = 0;
  std::atomic<std::uint64_t> dropped_ = 0;
  std::jthread thread_;
};

}  // namespace vidette::nvr
