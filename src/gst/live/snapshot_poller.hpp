#pragma once

#include <thread>

#include "gst/live/attempt.hpp"
#include "gst/live/tls_trust.hpp"

namespace vidette {

/// Asks a URL for a picture at a steady rate, and makes a live stream of the answers.
class SnapshotPoller {
 public:
  /// Adds its source element to the pipeline. Nothing is asked until start().
  SnapshotPoller(GstElement* pipeline, const Attempt& attempt, TlsTrust& trust);

  GstElement* element() const { return source_; }
  /// The first failure ends it, with an error on the pipeline's bus.
  void start();
  void stop() { thread_ = {}; }
  /// Throws that failure as it was, if `error` is its message.
  void explain(GstMessage* error) const;

 private:
  void work(const std::stop_token& stop);
  /// Empty if it was asked to stop.
  std::string fetch(const std::stop_token& stop);
  void push(const std::string& picture);

  const Attempt& attempt_;
  TlsTrust& trust_;
  GstElement* source_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace vidette
