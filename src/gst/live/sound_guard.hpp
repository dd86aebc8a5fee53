#pragma once

#include <atomic>
#include <vector>

#include "gst/support/element.hpp"

namespace vidette {

/// Stands at the start of a branch for sound, and keeps that branch's failures from reaching the
/// source, where they would stop the video too.
class SoundGuard final : public Element {
 public:
  /// Adds one to the pipeline, links it to the branch's first element, and gives it.
  static GstElement* addBefore(GstElement* pipeline, const std::vector<GstElement*>& branch);
  /// Whether a message comes from a guard or from a branch behind one.
  static bool covers(GstMessage* message);

  void construct() override;

 private:
  GstFlowReturn pass(BufferRef buffer);
  bool pass(EventRef event);

  GstPad* out_ = nullptr;
  PadRef end_;
  std::atomic<bool> failed_ = false;
};

}  // namespace vidette
