#pragma once

#include <gst/gst.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "gst/support/handles.hpp"

// Building pipelines, with errors that name what is missing.

namespace vidette {

struct Setting {
  const char* name;
  std::string value;  ///< As in a pipeline description.
};

bool hasElement(const char* factory);

/// Adds a new element to a bin, which owns it.
GstElement* addElement(GstElement* bin, const char* factory,
                       const std::vector<Setting>& settings = {});
GstElement* addElement(GstElement* bin, GType type, const std::vector<Setting>& settings = {});

GstElement* addElement(GstElement* bin, GstElement* element, const std::vector<Setting>& settings);
bool hasProperty(GstElement* element, const char* name);

/// Brings new elements of a running pipeline to its state, from the last to the first.
void startElements(const std::vector<GstElement*>& elements);

/// Links elements in a row.
void link(const std::vector<GstElement*>& elements);
void link(GstPad* from, GstPad* to);

/// A sink that drops what it gets at once, and that no state change waits for.
GstElement* addUnsyncedSink(GstElement* pipeline);
/// Tells the elements before a sink that it takes planes at any offset and stride.
void acceptPaddedFrames(GstElement* sink);
/// Ends a branch whose buffers nobody needs.
void addDiscardingSink(GstElement* pipeline, GstElement* upstream);

/// Runs a pipeline and stops it. Gives what went wrong, or nothing.
std::string playToEnd(GstElement* pipeline, GstClockTime patience = GST_CLOCK_TIME_NONE);

/// Stops a pipeline at the end of a scope, before what its threads use is destroyed.
class StopAtEnd {
 public:
  explicit StopAtEnd(GstElement* pipeline) : pipeline_(pipeline) {}
  ~StopAtEnd() { gst_element_set_state(pipeline_, GST_STATE_NULL); }
  StopAtEnd(const StopAtEnd&) = delete;
  StopAtEnd& operator=(const StopAtEnd&) = delete;

 private:
  GstElement* pipeline_;
};

/// Stops a bin's children and removes them.
void removeChildren(GstElement* bin);

/// Adds a ghost pad without a target.
GstPad* addGhostPad(GstElement* bin, GstPadTemplate* padTemplate);
/// Points a ghost pad at the pad of the same direction of `element`.
void setGhostTarget(GstPad* ghost, GstElement* element);

/// Calls `probe` behind the exception barrier of `owner`. If it throws, the data is dropped.
void addProbe(GstElement* owner, GstPad* pad, unsigned types,
              std::function<GstPadProbeReturn(GstPadProbeInfo*)> probe);

/// Calls `handle` with each buffer, before it passes.
void onBuffers(GstElement* owner, GstPad* pad, std::function<void(GstBuffer*)> handle);

/// Calls `handle` with the caps of each caps event, before the event passes.
void onCaps(GstElement* owner, GstPad* pad, std::function<void(GstCaps*)> handle);

/// The text of an error or a warning.
std::string textOf(GstMessage* message);

}  // namespace vidette
