#pragma once

#include <gst/gst.h>

#include <string>
#include <string_view>

#include "util/owned.hpp"

// Handles that own one reference each.

namespace vidette {

template <typename T>
using ObjectRef = Owned<T, gst_object_unref>;

inline void unrefMiniObject(void* object) {
  gst_mini_object_unref(static_cast<GstMiniObject*>(object));
}

template <typename T>
using MiniObjectRef = Owned<T, unrefMiniObject>;

using ElementRef = ObjectRef<GstElement>;
using PadRef = ObjectRef<GstPad>;
using BufferRef = MiniObjectRef<GstBuffer>;
using CapsRef = MiniObjectRef<GstCaps>;
using EventRef = MiniObjectRef<GstEvent>;
using MessageRef = MiniObjectRef<GstMessage>;
using QueryRef = MiniObjectRef<GstQuery>;
using SampleRef = MiniObjectRef<GstSample>;
using OwnedString = Owned<char, g_free>;

/// Takes a new reference, or the floating one.
template <typename T>
ObjectRef<T> hold(T* object) {
  return ObjectRef<T>(static_cast<T*>(gst_object_ref_sink(object)));
}

inline PadRef padOf(GstElement* element, const char* name) {
  return PadRef(gst_element_get_static_pad(element, name));
}

inline std::string bytesIn(GstBuffer* buffer) {
  std::string bytes(gst_buffer_get_size(buffer), '\0');
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  return bytes;
}

inline std::string orEmpty(const char* text) {
  return text != nullptr ? text : "";
}

}  // namespace vidette
