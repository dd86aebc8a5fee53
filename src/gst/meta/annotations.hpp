#pragma once

#include "gst/meta/foreign_entries.hpp"
#include "gst/meta/scene_meta.hpp"
#include "gst/support/handles.hpp"

namespace vidette {

/// A buffer's results: its scene, with what other elements added through GstAnalytics taken in.
class Annotations {
 public:
  /// `blank` stands in where the buffer has no scene yet.
  explicit Annotations(GstBuffer* buffer, Scene blank = {});

  Scene& scene() { return record_.scene; }
  SceneRecord& record() { return record_; }

  /// Stores the scene on the buffer that it was read from, and republishes its GstAnalytics
  /// entries. A shared buffer is replaced by a copy, which shares its pixels.
  void write(BufferRef& buffer) &&;

 private:
  friend void restoreMirror(GstBuffer* original, GstBuffer* copy);

  void write(GstBuffer* buffer, GstAnalyticsRelationMeta* read);

  SceneRecord record_;
  ForeignEntries foreign_;
};

/// GStreamer 1.28.0 to 1.28.2 drop boxes when a buffer is copied. This puts them back.
void restoreMirror(GstBuffer* original, GstBuffer* copy);

}  // namespace vidette
