#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace vidette {

/// Keeps a file's sound close to its video, which is far slower to get through. A run that is
/// stopped then has as much of each.
class SoundPace {
 public:
  void videoIsAt(std::int64_t timeNs) {
    const std::scoped_lock lock(mutex_);
    videoNs_ = timeNs;
    moved_.notify_all();
  }

  void forgetSound() { ahead_.clear(); }

  /// Waits until this piece may go. What counts is the amount of sound ahead, not its time: after
  /// a gap, a muxer holds the video back until more has come.
  void admit(std::int64_t timeNs, std::int64_t durationNs,
             const std::function<bool()>& interrupted) {
    std::unique_lock lock(mutex_);
    while (isFarAhead() && !interrupted()) moved_.wait_for(lock, std::chrono::milliseconds(20));
    ahead_.push_back({timeNs, durationNs});
  }

 private:
  struct Piece {
    std::int64_t timeNs;
    std::int64_t durationNs;
  };

  bool isFarAhead() {
    constexpr std::int64_t kLeadNs = 500'000'000;
    constexpr std::size_t kLeastPieces = 6;  // An encoder and a parser each keep some.
    while (!ahead_.empty() && ahead_.front().timeNs <= videoNs_) ahead_.pop_front();
    std::int64_t total = 0;
    for (const Piece& piece : ahead_) total += piece.durationNs;
    return total > kLeadNs && ahead_.size() >= kLeastPieces;
  }

  std::mutex mutex_;
  std::condition_variable moved_;
  std::int64_t videoNs_ = 0;
  std::deque<Piece> ahead_;  ///< Used by the sound's thread alone.
};

}  // namespace vidette
