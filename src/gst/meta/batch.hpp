#pragma once

#include <vector>

#include "gst/support/handles.hpp"

// Containers of several streams, in GstAnalyticsBatchMeta. They need GStreamer 1.28.

namespace vidette {

inline constexpr const char* kBatchMedia = "multistream/x-analytics-batch";
inline constexpr const char* kBatchCaps =
    "multistream/x-analytics-batch(meta:GstAnalyticsBatchMeta)";
inline constexpr unsigned kMaxStreams = 256;

/// One stream's share of a container.
struct BatchStream {
  unsigned index = 0;
  std::vector<EventRef> sticky{};                       ///< As they were before the objects.
  std::vector<MiniObjectRef<GstMiniObject>> objects{};  ///< Buffers and serialised events.
};

/// Buffer lists are taken apart. Throws for a buffer that is no container.
std::vector<BatchStream> readBatch(GstBuffer* container);
BufferRef makeBatch(std::vector<BatchStream> streams);

/// An event of one stream that travels beside the containers, such as a seek.
GstEvent* wrapForStream(unsigned index, GstEvent* event);
/// Null for any other event.
EventRef unwrapForStream(GstEvent* wrapped, unsigned& index);

/// Remembers a stream's sticky events, to tell which of a container's are new.
class StickyEvents {
 public:
  /// False if it has this one already.
  bool update(GstEvent* event);
  std::vector<EventRef> all() const;

 private:
  std::vector<EventRef> events_;  ///< In the order that they must be sent in.
};

}  // namespace vidette
