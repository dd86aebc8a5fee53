#include "gst/inference/batch_streams.hpp"

#include "gst/base/convert_element.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

class BatchFeeder final : public Feeder {
 public:
  explicit BatchFeeder(std::function<std::unique_ptr<Feeder>()> makeOne)
      : streams_(std::move(makeOne)) {}

  Work take(GstBuffer* buffer, StreamState& /*stream*/, bool overloaded) override {
    const auto streams = std::make_shared<std::vector<BatchStream>>(readBatch(buffer));
    Work all;
    std::vector<Child> children;
    streams_.forEachBuffer(
        *streams, [&](unsigned /*index*/, auto& child, StreamState& state, Feeder& feeder) {
          Work own = feeder.take(GST_BUFFER_CAST(child.get()), state, overloaded);
          children.push_back({&child, std::move(own.attach), own.tasks.size()});
          std::ranges::move(own.tasks, std::back_inserter(all.tasks));
          all.skipped += own.skipped;
        });
    all.attach = [streams, children](BufferRef& out, std::span<Scene> results) {
      for (const Child& child : children) {
        BufferRef frame(GST_BUFFER_CAST(child.slot->release()));
        child.attach(frame, results.first(child.results));
        child.slot->reset(GST_MINI_OBJECT_CAST(frame.release()));
        results = results.subspan(child.results);
      }
      BufferRef made = makeBatch(std::move(*streams));
      copyTimes(out.get(), made.get());
      out = std::move(made);
    };
    return all;
  }

 private:
  struct Child {
    MiniObjectRef<GstMiniObject>* slot;
    decltype(Work::attach) attach;
    std::size_t results;
  };

  BatchStreams streams_;
};

}  // namespace

void BatchStreams::Stream::observe(GstEvent* event) {
  if (GST_EVENT_IS_STICKY(event) && !sticky.update(event)) return;
  // Another stream may take over an index.
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) state = {};
  if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START ||
      GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP)
    feeder.reset();
  state.observe(event);
}

void BatchStreams::forEachBuffer(std::vector<BatchStream>& streams, const Visit& visit) {
  for (BatchStream& given : streams) {
    Stream& stream = streams_[given.index];
    for (const EventRef& event : given.sticky) stream.observe(event.get());
    for (auto& object : given.objects) {
      if (GST_IS_EVENT(object.get())) {
        stream.observe(GST_EVENT_CAST(object.get()));
        continue;
      }
      if (!stream.feeder) {
        stream.feeder = makeOne_();
        stream.state.setName(concat("stream-", given.index));
      }
      visit(given.index, object, stream.state, *stream.feeder);
    }
  }
}

std::unique_ptr<Feeder> makeBatchFeeder(std::function<std::unique_ptr<Feeder>()> makeOne) {
  return std::make_unique<BatchFeeder>(std::move(makeOne));
}

}  // namespace vidette
