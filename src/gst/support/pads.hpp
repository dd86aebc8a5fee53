#pragma once

#include <functional>
#include <optional>

#include "gst/support/handles.hpp"

namespace vidette {

/// What a pad does. GStreamer's default stands in for each that is null.
struct PadHandlers {
  std::function<GstFlowReturn(BufferRef)> chain{};
  std::function<bool(EventRef)> event{};
  std::function<bool(GstQuery*)> query{};
  std::function<void(bool active)> activate{};
};

void setHandlers(GstPad* pad, PadHandlers handlers);

/// The number in a name such as sink_3, else the least that no pad with that prefix has.
/// Nothing if that is taken or not below `limit`.
std::optional<unsigned> padIndex(GstElement* element, const std::string& prefix, const char* name,
                                 unsigned limit);

/// Answers a query for caps, or whether caps are accepted, from these. False for other queries.
bool answerCaps(GstQuery* query, GstCaps* caps);

CapsRef parseCaps(const std::string& description);
std::string textOf(const GstCaps* caps);
/// Whether the first structure has this name.
bool isNamed(const GstCaps* caps, const char* name);
GstCaps* capsIn(GstEvent* event);
bool isUpstreamLive(GstPad* sink);

template <typename T>
MiniObjectRef<T> share(T* object) {
  return MiniObjectRef<T>(
      reinterpret_cast<T*>(gst_mini_object_ref(reinterpret_cast<GstMiniObject*>(object))));
}

}  // namespace vidette
