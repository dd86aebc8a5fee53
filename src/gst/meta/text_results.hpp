#pragma once

#include "gst/meta/scene_meta.hpp"
#include "gst/support/handles.hpp"

namespace vidette {

/// A buffer with one record and a line end. Its scene goes with it, bulk data and all.
BufferRef makeTextResult(SceneRecord record);

/// Reads a stream of records.
class TextResults {
 public:
  /// A buffer's own scene or, where it has none, those of the lines that end in it.
  std::vector<SceneRecord> take(GstBuffer* buffer);

 private:
  std::string unfinished_;
};

}  // namespace vidette
