#pragma once

#include <gst/video/video.h>

#include <atomic>
#include <memory>
#include <string>

#include "core/device_picture.hpp"
#include "core/image_view.hpp"
#include "vidette/export.h"

// Frames in OpenGL textures. It is a library of its own, loaded at run time, which uses nothing of
// libvidette but headers. Failures are std::exceptions.

namespace vidette {

/// Shaders, which it makes for the context of the frames that it is given.
class GlWorker {
 public:
  struct Frame {
    const GstVideoFrame* mapped;  ///< With kGlAccess. It outlives the picture.
    std::array<Triple, 4> toRgb;  ///< The columns of an affine map, in levels from 0 to 255.
    std::array<Triple, 4> fromRgb;
    Sampling chroma;
    std::atomic<std::uint64_t>* bytesMoved;
  };

  /// GST_MAP_GL, without its header.
  static constexpr int kGlAccess = GST_MAP_FLAG_LAST << 1;

  virtual ~GlWorker() = default;

  /// Any thread may use the picture.
  virtual std::unique_ptr<DevicePicture> open(const Frame& frame) = 0;
  /// The name of the GPU that a texture is on.
  virtual std::string rendererOf(GstMemory* texture) = 0;
};

}  // namespace vidette

extern "C" VIDETTE_API vidette::GlWorker* vidette_gl_v1();
