#pragma once

#include <deque>

#include "gst/base/stream_state.hpp"
#include "gst/meta/text_results.hpp"

namespace vidette {

/// The results that have come down one branch and wait for their frames. Times are stream times.
class Branch {
 public:
  static constexpr std::size_t kMaxWaiting = 1024;

  void observe(GstEvent* event);
  void take(GstBuffer* buffer);

  bool isFull() const { return waiting_.size() >= kMaxWaiting; }
  /// Whether all has come that will come for a frame. Times within `slack` count as the same.
  bool hasPassed(std::int64_t time, std::int64_t slack) const {
    return ended_ || reached_ >= time - slack;
  }
  /// Adds to a frame's record what is for its time, and forgets what is older.
  void mergeInto(SceneRecord& record, std::int64_t slack);

  bool flushing = false;
  bool silent = false;  ///< It was waited for in vain, and has sent nothing since.

 private:
  void add(SceneRecord record);

  StreamState state_;
  TextResults text_;
  std::deque<SceneRecord> waiting_;
  std::int64_t reached_ = INT64_MIN;
  bool ended_ = false;
};

}  // namespace vidette
