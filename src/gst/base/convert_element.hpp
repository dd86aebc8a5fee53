#pragma once

#include "gst/base/filter_element.hpp"

namespace vidette {

/// An element whose output caps are its own, and known only with a buffer in hand. The events
/// that must follow caps wait for them.
class ConvertElement : public FilterElement {
 public:
  void stop() override;

 protected:
  /// Pushes a buffer, after its caps if they are new.
  GstFlowReturn push(BufferRef buffer, GstCaps* caps);
  /// Says that nothing comes for a buffer's time.
  void pushGap(GstBuffer* input);
  /// The stream ends or breaks here.
  virtual void finishRun() {}
  virtual void flush() {}
  /// What the sink pad takes. By default, its template.
  virtual CapsRef sinkCaps() const;

  bool sinkEvent(EventRef event) override;
  bool sinkQuery(GstQuery* query) override;
  bool sourceQuery(GstQuery* query) override;

 private:
  void pushWaitingEvents();

  CapsRef caps_;
  std::vector<EventRef> waiting_;
};

void copyTimes(GstBuffer* from, GstBuffer* to);

}  // namespace vidette
