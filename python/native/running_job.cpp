#include "running_job.hpp"

#include <utility>

namespace vidette::python {

RunningJob::RunningJob(const Job& job, const ModelCache& models, bool givesResults)
    : pipeline_(job, models) {
  if (givesResults) pipeline_.onResult(std::bind_front(&RunningJob::offer, this));
  pipeline_.onNotice([this](const Notice& notice) {
    const std::scoped_lock lock(mutex_);
    notices_.push_back(notice);
  });
  thread_ = std::jthread([this] { work(); });
}

RunningJob::~RunningJob() {
  stop();
}

void RunningJob::work() {
  try {
    summary_ = pipeline_.run();
  } catch (...) {
    failure_ = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  // Python prints no summary.
  for (const std::string& id : summary_.nothingHidden)
    notices_.push_back(
        {Notice::Kind::Note, "nothing was hidden in " + id +
                                 ", apart from any low-confidence detections and fixed areas"});
  over_ = true;
  changed_.notify_all();
}

void RunningJob::offer(const Result& result) {
  std::unique_lock lock(mutex_);
  offered_ = &result;
  changed_.notify_all();
  changed_.wait(lock, [this] { return offered_ == nullptr || stopping_; });
  offered_ = nullptr;
}

std::optional<Scene> RunningJob::next() {
  std::unique_lock lock(mutex_);
  if (std::exchange(taken_, false)) offered_ = nullptr;
  changed_.notify_all();
  changed_.wait_for(lock, std::chrono::milliseconds(100),
                    [this] { return offered_ != nullptr || over_; });
  taken_ = offered_ != nullptr;
  return taken_ ? std::optional(offered_->scene) : std::nullopt;
}

std::optional<Image> RunningJob::image() {
  const std::scoped_lock lock(mutex_);
  if (!taken_ || offered_ == nullptr || !offered_->crop) return std::nullopt;
  const auto [width, height] = offered_->scene.size;
  return offered_->crop({0, 0, static_cast<float>(width), static_cast<float>(height)});
}

std::vector<Notice> RunningJob::takeNotices() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(notices_, {});
}

std::optional<Summary> RunningJob::summary() {
  const std::scoped_lock lock(mutex_);
  if (!over_) return std::nullopt;
  if (failure_) std::rethrow_exception(failure_);
  return summary_;
}

void RunningJob::stop() {
  pipeline_.stop();
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  changed_.wait(lock, [this] { return over_; });
}

}  // namespace vidette::python
