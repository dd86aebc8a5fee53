#pragma once

#include <gst/gst.h>

#include <string>

namespace vidette {

/// Posts the exception being handled as an error of the element.
void postCurrentException(GstElement* element) noexcept;
void postWarning(GstElement* element, const std::string& text);

/// Runs C++ code for a C caller. An exception becomes a bus error and the result `failure`.
template <typename Result, typename Body>
Result guarded(GstElement* element, Result failure, const Body& body) noexcept {
  try {
    return body();
  } catch (...) {
    postCurrentException(element);
    return failure;
  }
}

/// The same for code without a result. False if it threw.
template <typename Body>
bool guarded(GstElement* element, const Body& body) noexcept {
  return guarded(element, false, [&] {
    body();
    return true;
  });
}

}  // namespace vidette
