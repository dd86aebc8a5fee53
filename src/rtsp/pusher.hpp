#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "gst/support/graph.hpp"
#include "media/muxing/libav.hpp"
#include "util/notice.hpp"

namespace vidette {

/// The end of a pipeline that encodes frames and pushes them to a server. It connects again and
/// again, and never makes the frames wait. Stop the pipeline before it is destroyed.
class Pusher {
 public:
  /// `encoding` is for vdtencode.
  Pusher(GstElement* pipeline, GstElement* upstream, const std::string& url,
         const std::vector<Setting>& encoding, Notify notify);
  /// Gives what is queued a moment to go.
  ~Pusher();
  Pusher(const Pusher&) = delete;
  Pusher& operator=(const Pusher&) = delete;

  /// Why no frame has ever reached the server. Empty if one has, or none was tried.
  std::string failure() const;

 private:
  void enqueue(GstPad* pad, GstBuffer* buffer);
  SampleRef awaitFrame(const std::stop_token& stop, bool key);
  void work(const std::stop_token& stop);
  void pushUntilBroken(const std::stop_token& stop);

  Libav& libav_;
  std::string url_;
  std::string name_;
  Notify notify_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<SampleRef> frames_;
  bool skipping_ = false;  ///< Up to the next keyframe.
  bool everPushed_ = false;
  std::string trouble_;
  std::jthread thread_;
};

}  // namespace vidette
