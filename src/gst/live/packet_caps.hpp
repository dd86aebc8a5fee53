#pragma once

#include <optional>

#include "gst/support/handles.hpp"
#include "media/media_packet.hpp"

// Between GStreamer's streams and MediaPacket.

namespace vidette {

struct StoredCodec {
  const char* name;
  const char* family;  ///< Caps that any form of it has.
  const char* form;    ///< What the form that is stored adds to those.
  const char* parser;  ///< Makes that form. May be null.

  std::string caps() const { return std::string(family) + form; }
};

/// Null for a stream that cannot be stored as it is.
const StoredCodec* storedCodecOf(const GstCaps* caps);
/// Nothing while the caps lack what a decoder needs.
std::optional<TrackFormat> trackIn(const GstCaps* caps);

/// An appsrc that takes one track's packets. Buffers have the packets' UTC as their times.
class PacketSource {
 public:
  explicit PacketSource(GstElement* pipeline);

  GstElement* element() const { return element_; }
  /// It never waits.
  void push(const MediaPacket& packet);

 private:
  GstElement* element_;
  TrackFormat track_;
};

}  // namespace vidette
