#pragma once

#include "core/telemetry.hpp"
#include "gst/base/stream_state.hpp"
#include "gst/meta/annotations.hpp"
#include "gst/support/element.hpp"

namespace vidette {

/// An element that video or sound passes through with its caps unchanged.
class FilterElement : public Element {
 public:
  static std::vector<PadInfo> pads(const char* caps);

  void construct() override;
  void stop() override;

  /// The time spent on frames, without the time downstream.
  const StepClock& clock() const { return clock_; }

 protected:
  /// Works on one frame, which is pushed afterwards.
  virtual void process(BufferRef& /*buffer*/) {}

  // For an element that does not push each frame at once.
  virtual GstFlowReturn chain(BufferRef buffer);
  virtual bool sinkEvent(EventRef event);
  virtual bool sinkQuery(GstQuery* query);
  virtual bool sourceQuery(GstQuery* query);
  virtual void activateSource(bool /*active*/) {}

  /// The results so far of a buffer that has just arrived. Call it once for each.
  Annotations read(GstBuffer* buffer) { return stream_.read(buffer); }

  GstPad* sinkPad() const { return sinkPad_; }
  GstPad* sourcePad() const { return sourcePad_; }
  GpuAccess& gpu() { return gpu_; }
  StreamState& stream() { return stream_; }
  const StreamState& stream() const { return stream_; }

 private:
  GstPad* sinkPad_ = nullptr;
  GstPad* sourcePad_ = nullptr;
  GpuAccess gpu_;
  StreamState stream_{&gpu_};
  StepClock clock_;
};

}  // namespace vidette
