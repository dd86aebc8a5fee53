#pragma once

#include <gst/gst.h>

#include <cstdint>
#include <memory>

#include "core/stream_telemetry.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Where a buffer of vdtcrop's was cut from.
struct Cut {
  int objectId = 0;
  Box box{};
  Size frame{};
  bool last = false;  ///< Of its frame.
};

/// What the scene meta carries. Copies of a buffer share it, so it is never changed in place.
struct SceneRecord {
  Scene scene{};
  bool offeredToModel = false;  ///< An inference element has passed it, even if it skipped it.
  std::uint64_t mirror = 0;     ///< Names the GstAnalytics entries that were made from it.
  std::string chainedStage{};   ///< The latest stage that looked for objects in objects.
  std::optional<Cut> cut{};
  bool tracked = false;  ///< vdttrack has passed it.
  FrameTrace trace{};
  bool still = false;            ///< It was not inferred, because nothing in it has changed.
  bool motionless = false;       ///< Nothing has moved since the frame before.
  unsigned undecodedBefore = 0;  ///< Frames since the last one that the source passed over.
  /// The way up in which a detector found the most, if it looked at several.
  std::optional<Orientation> likelyOrientation{};
  bool stored = false;  ///< It was read from text, so any events of a site are an earlier run's.

  /// Other detectors do not say when they skip a frame, so theirs all count as seen.
  bool detected() const { return scene.inferred || !offeredToModel; }
};

std::shared_ptr<const SceneRecord> sceneRecordOf(GstBuffer* buffer);

/// Empty unless the frame is from a live source.
inline FrameTrace traceOf(GstBuffer* buffer) {
  const auto record = sceneRecordOf(buffer);
  return record ? record->trace : FrameTrace{};
}

/// Replaces the meta of a writable buffer, and puts it after the other metas.
void setSceneRecord(GstBuffer* buffer, SceneRecord record);

}  // namespace vidette
