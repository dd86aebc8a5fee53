#pragma once

#include "gst/support/handles.hpp"
#include "media/media.hpp"

// Decoded pictures and sound as GStreamer's buffers.

namespace vidette {

/// Nothing has moved since the frame before.
inline constexpr guint kAfterStillFlag = GST_BUFFER_FLAG_LAST << 11;

struct TrackSample {
  BufferRef buffer{};
  CapsRef caps{};
  std::optional<Orientation> orientation{};  ///< Set for every picture.
};

/// Without a copy. The buffer's offsets span the picture and the undecoded ones before it.
TrackSample sampleOf(const DecodedPicture& picture, std::uint64_t firstNumber);
TrackSample sampleOf(const SoundPiece& piece);

/// Null for stored sound that is only ever given decoded.
CapsRef capsOf(const SoundFormat& format);

/// Copies a picture into the layout that its caps imply, for elements that know no other.
void packTightly(BufferRef& picture, GstCaps* caps);

}  // namespace vidette
