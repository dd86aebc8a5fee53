#pragma once

#include "gst/support/handles.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// What a buffer of sound carries. Buffers and windows differ in length, so it may have any
/// number of scenes.
struct SoundRecord {
  std::string source{};
  std::vector<Scene> windows{};  ///< Those that end in it.

  // From a live source.
  std::uint64_t generation = 0;
  std::optional<std::int64_t> utcOfZeroNs{};  ///< Of the stream's time.
  std::vector<Event> events{};                ///< For the next window to carry.
};

SoundRecord soundRecordOf(GstBuffer* buffer);
/// A shared buffer is replaced by a copy, which shares its samples.
void setSoundRecord(BufferRef& buffer, SoundRecord record);

}  // namespace vidette
