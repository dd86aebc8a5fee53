#pragma once

#include <gst/check/gstharness.h>
#include <gst/video/video.h>

#include "gst/support/handles.hpp"
#include "support/basics.hpp"
#include "vidette/gst.h"

namespace vidette::test {

inline constexpr GstClockTime kFrameTime = GST_SECOND / 25;

/// RGB caps at 25 frames a second. The width must be a multiple of 4.
std::string rgbCaps(Size size);
/// A black frame with one red rectangle, as frame `index` of its stream.
BufferRef redFrame(Size size, const Rect& red, int index);
/// A red rectangle whose place tells its frame's index, modulo 20.
Rect redRectFor(int index);
/// A buffer's scene. The test fails if it has none.
Scene sceneOn(const BufferRef& buffer);

/// "vdtinfer" with a tiny model and further properties.
std::string inferWith(const std::string& model, const std::string& properties = "");

/// Writes a 128x128 H.264 clip of redRectFor(0), redRectFor(1) and so on.
std::string writeClip(const TempFolder& folder, const std::string& name, int frames);

/// A GstHarness around a pipeline description.
class Harness {
 public:
  explicit Harness(const std::string& description, const std::string& caps = rgbCaps({128, 128}));
  ~Harness();
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;

  GstHarness* get() const { return harness_; }
  GstFlowReturn push(BufferRef buffer);
  /// Pushes the 128x128 frames of redRectFor(first) onwards.
  void pushFrames(int first, int count);
  bool push(GstEvent* event);
  void flush();
  /// The buffers that have come out so far.
  std::vector<BufferRef> collect();
  /// Pushes EOS, if there is an input, and waits for it to come out.
  std::vector<BufferRef> finish();
  /// The texts of the errors, or warnings, posted so far.
  std::string messages(GstMessageType type = GST_MESSAGE_ERROR);

 private:
  GstHarness* harness_;
  ObjectRef<GstBus> bus_;
};

}  // namespace vidette::test
