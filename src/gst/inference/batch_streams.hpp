#pragma once

#include <map>

#include "gst/inference/feeder.hpp"
#include "gst/meta/batch.hpp"

namespace vidette {

/// Follows the streams in a row of containers, each with a feeder of its own.
class BatchStreams {
 public:
  using Visit = std::function<void(unsigned index, MiniObjectRef<GstMiniObject>& buffer,
                                   StreamState& state, Feeder& feeder)>;

  explicit BatchStreams(std::function<std::unique_ptr<Feeder>()> makeOne)
      : makeOne_(std::move(makeOne)) {}

  /// Calls `visit` for each buffer, once the events before it have been seen.
  void forEachBuffer(std::vector<BatchStream>& streams, const Visit& visit);

 private:
  struct Stream {
    StickyEvents sticky;
    StreamState state;
    std::unique_ptr<Feeder> feeder;

    void observe(GstEvent* event);
  };

  std::function<std::unique_ptr<Feeder>()> makeOne_;
  std::map<unsigned, Stream> streams_;
};

}  // namespace vidette
