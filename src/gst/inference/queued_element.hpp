#pragma once

#include <atomic>

#include "gst/base/filter_element.hpp"
#include "gst/inference/frame_queue.hpp"

namespace vidette {

/// An element whose frames wait for results. Its source pad's task pushes them, and the events
/// between them, in order. New caps, EOS and serialised queries drain it; a flush cancels it.
class QueuedElement : public FilterElement {
 protected:
  /// No more frames are coming for now.
  virtual void hurry() = 0;
  /// After this, no result may be delivered for a frame that is queued now.
  virtual void cancel() = 0;
  /// The stream ends or breaks here, so whatever is held back must be queued.
  virtual void finishRun() = 0;

  /// Called for a buffer that has its results, just before it is pushed.
  virtual void finishBuffer(BufferRef& buffer) = 0;

  /// How many frames it holds when all is well, and at most.
  void setDepth(std::size_t usual, std::size_t most);
  FrameQueue& queue() { return queue_; }
  /// Whether frames are still wanted. An unlinked pad may yet be linked.
  static bool flows(GstFlowReturn flow) {
    return flow == GST_FLOW_OK || flow == GST_FLOW_NOT_LINKED;
  }

  bool sinkEvent(EventRef event) override;
  bool sinkQuery(GstQuery* query) override;
  bool sourceQuery(GstQuery* query) override;
  void activateSource(bool active) override;

 private:
  void startTask();
  void pushNext();
  bool drain();
  bool endFlush(EventRef event);
  bool pushAfterDraining(EventRef event);

  FrameQueue queue_;
  std::atomic<std::size_t> usualDepth_ = 0;
  std::atomic<std::size_t> mostDepth_ = 0;
  std::atomic<GstClockTime> frameDuration_ = 0;
};

}  // namespace vidette
