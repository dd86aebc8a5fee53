#pragma once

#include "outputs/input_sinks.hpp"
#include "pipeline/callbacks.hpp"
#include "pipeline/job_statistics.hpp"

namespace vidette {

inline constexpr const char* kStoppedEarly = "The run was stopped before the end.";

/// What a job lends to each of its inputs.
struct JobServices {
  JobStatistics& statistics;
  Callbacks& callbacks;
  const OutputHost& host;
};

/// Hands one source's results to its sinks, the job's totals and the application.
class InputResults {
 public:
  InputResults(const Input& input, const JobServices& job, std::shared_ptr<const OutputLease> lease,
               KnownClasses classes, std::unique_ptr<ClipCutter> clips);

  /// Takes an upright scene. Sound may come on another thread than frames.
  void take(Scene scene, const FrameTrace& trace, const MapFrame& frame);
  /// `cutShort` says why the input did not reach its end, if it did not.
  void close(const std::string& cutShort);

  InputSinks& sinks() { return sinks_; }
  std::uint64_t frames() const { return frames_; }
  std::uint64_t windows() const { return windows_; }
  std::int64_t positionNs() const { return positionNs_; }

 private:
  const Input& input_;
  const JobServices& job_;
  std::unique_ptr<ClipCutter> clips_;
  InputSinks sinks_;
  std::uint64_t newestTrack_ = 0;
  std::atomic<std::uint64_t> frames_ = 0;
  std::atomic<std::uint64_t> windows_ = 0;
  std::atomic<std::int64_t> positionNs_ = 0;
};

}  // namespace vidette
