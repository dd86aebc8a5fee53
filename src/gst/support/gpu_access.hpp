#pragma once

#include "core/device_views.hpp"
#include "gst/gl/gl.hpp"
#include "gst/support/properties.hpp"

namespace vidette {

/// The frames that shaders work on.
inline constexpr const char* kGlCaps =
    "video/x-raw(memory:GLMemory), format={RGBA, NV12, I420}, texture-target=2D";

bool isOnGl(const GstCaps* caps);

/// One element's dealings with GPU frames.
class GpuAccess {
 public:
  void declare(Properties& properties);

  /// Throws if zero copies are required. `why` says what puts the frame on the CPU.
  void allowOnCpu(const char* why) const;
  void countMoved(std::uint64_t bytes) { *bytesMoved_ += bytes; }
  bool forbidsCopies() const { return required_; }
  /// For tensors, which may be read after the element is gone.
  const std::shared_ptr<ByteCounter>& counter() const { return bytesMoved_; }
  /// For a frame that is mapped with GlWorker::kGlAccess. Call it from one thread at a time.
  std::unique_ptr<DevicePicture> open(const GstVideoFrame& mapped, const ImageView& view);
  /// Lets go of the GPU's context.
  void close() { worker_.reset(); }

 private:
  bool required_ = false;
  std::shared_ptr<ByteCounter> bytesMoved_ = std::make_shared<ByteCounter>();
  std::unique_ptr<GlWorker> worker_;
};

}  // namespace vidette
