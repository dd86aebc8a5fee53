#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "vidette/pipeline.hpp"

namespace vidette::python {

/// Runs a pipeline on a thread of its own, and turns its callbacks into results to ask for.
class RunningJob {
 public:
  RunningJob(const Job& job, const ModelCache& models, bool givesResults);
  ~RunningJob();
  RunningJob(const RunningJob&) = delete;
  RunningJob& operator=(const RunningJob&) = delete;

  /// Lets the last result go. Nothing if no other comes in a tenth of a second.
  std::optional<Scene> next();
  /// The picture of the last result, which the pipeline holds until then.
  std::optional<Image> image();
  std::vector<Notice> takeNotices();
  /// Nothing while it runs. Throws what the job threw.
  std::optional<Summary> summary();
  /// Waits for the files to be closed.
  void stop();

 private:
  void offer(const Result& result);
  void work();

  Pipeline pipeline_;
  std::mutex mutex_;  ///< Guards what follows.
  std::condition_variable changed_;
  const Result* offered_ = nullptr;
  bool taken_ = false;
  bool stopping_ = false;
  bool over_ = false;
  std::vector<Notice> notices_;
  Summary summary_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace vidette::python
