#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "gst/inference/feeder.hpp"

namespace vidette {

/// Keeps buffers and serialised events in order while their results come out of order.
/// The sink thread appends, workers complete, and the source task takes.
class FrameQueue {
 public:
  /// One piece of work's share of an item.
  struct Part {
    decltype(Work::attach) attach{};
    std::vector<Scene> results{};
  };

  struct Item {
    EventRef event{};
    BufferRef buffer{};
    std::deque<Part> parts{};
    std::size_t awaited = 0;  ///< Results that are due.
    std::exception_ptr error{};
  };

  /// Waits until fewer than `depth` items are queued and fewer than `results` are due. Gives the
  /// flow that upstream should see.
  GstFlowReturn awaitRoom(std::size_t depth, std::size_t results = SIZE_MAX);
  /// Waits while `depth` or more items are queued, unless the first is waiting for results.
  void awaitDownstream(std::size_t depth);
  std::size_t size() const;
  void append(std::shared_ptr<Item> item);
  /// Waits until all is pushed. False if a flush came first.
  bool drain();

  /// Call it before submitting the tasks.
  void expect(Item& item, std::size_t results);
  void complete(Item& item, Scene& slot, Executor::Result result);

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
  std::size_t awaited_ = 0;
  GstFlowReturn flow_ = GST_FLOW_OK;
  bool flushing_ = false;
};

}  // namespace vidette
