#include "gst/inference/frame_queue.hpp"

#include <utility>

namespace vidette {

GstFlowReturn FrameQueue::awaitRoom(std::size_t depth, std::size_t results) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return flushing_ || (items_.size() < depth && awaited_ < results); });
  return flushing_ ? GST_FLOW_FLUSHING : flow_;
}

void FrameQueue::awaitDownstream(std::size_t depth) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock,
                [&] { return flushing_ || items_.size() < depth || items_.front()->awaited > 0; });
}

std::size_t FrameQueue::size() const {
  const std::scoped_lock lock(mutex_);
  return items_.size();
}

void FrameQueue::append(std::shared_ptr<Item> item) {
  const std::scoped_lock lock(mutex_);
  items_.push_back(std::move(item));
  changed_.notify_all();
}

bool FrameQueue::drain() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return flushing_ || items_.empty(); });
  return !flushing_;
}

void FrameQueue::expect(Item& item, std::size_t results) {
  const std::scoped_lock lock(mutex_);
  item.awaited += results;
  awaited_ += results;
}

void FrameQueue::complete(Item& item, Scene& slot, Executor::Result result) {
  const std::scoped_lock lock(mutex_);
  slot = std::move(result.scene);
  if (result.error) item.error = result.error;
  --awaited_;
  if (--item.awaited == 0) changed_.notify_all();
}

std::shared_ptr<FrameQueue::Item> FrameQueue::awaitFirst() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock,
                [&] { return flushing_ || (!items_.empty() && items_.front()->awaited == 0); });
  return flushing_ ? nullptr : items_.front();
}

void FrameQueue::finish(std::optional<GstFlowReturn> flow) {
  const std::scoped_lock lock(mutex_);
  items_.pop_front();
  flow_ = flow.value_or(flow_);
  changed_.notify_all();
}

GstFlowReturn FrameQueue::flow() const {
  const std::scoped_lock lock(mutex_);
  return flow_;
}

void FrameQueue::resumeFlow() {
  const std::scoped_lock lock(mutex_);
  if (flow_ != GST_FLOW_ERROR) flow_ = GST_FLOW_OK;
}

void FrameQueue::beginFlush() {
  const std::scoped_lock lock(mutex_);
  flushing_ = true;
  changed_.notify_all();
}

std::deque<std::shared_ptr<FrameQueue::Item>> FrameQueue::reset() {
  const std::scoped_lock lock(mutex_);
  flushing_ = false;
  awaited_ = 0;
  flow_ = GST_FLOW_OK;
  return std::exchange(items_, {});
}

}  // namespace vidette
