#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "gst/meta/annotations.hpp"
#include "model/executor.hpp"

namespace vidette {

/// Keeps frames and serialised events in order while their results come out of order.
/// The sink thread appends, workers complete, and the source task takes.
class FrameQueue {
 public:
  struct Item {
    EventRef event{};
    BufferRef buffer{};
    std::optional<Annotations> annotations{};
    bool awaited = false;  ///< A result is due.
    std::optional<Executor::Result> result{};
  };

  /// Waits until fewer than `depth` items are queued. Gives the flow that upstream should see.
  GstFlowReturn awaitRoom(std::size_t depth);
  std::size_t size() const;
  void append(std::shared_ptr<Item> item);
  /// Waits until all is pushed. False if a flush came first.
  bool drain();

  void complete(Item& item, Executor::Result result);

  /// The first item, once it is complete. It stays queued until finish(). Null when flushing.
  std::shared_ptr<Item> awaitFirst();
  /// `flow` is what pushing gave, if a buffer was pushed.
  void finish(std::optional<GstFlowReturn> flow);

  GstFlowReturn flow() const;
  /// Forgets that downstream refused the stream or its caps: new ones are coming.
  void resumeFlow();
  /// Wakes every waiting thread, and keeps them from waiting again.
  void beginFlush();
  /// Ends a flush, and gives up what was queued.
  std::deque<std::shared_ptr<Item>> reset();

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Item>> items_;
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool flushing_ = false;
};

}  // namespace vidette
