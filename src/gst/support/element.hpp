#pragma once

#include <gst/gst.h>

#include <memory>
#include <string>
#include <vector>

#include "gst/support/barrier.hpp"
#include "gst/support/debug.hpp"
#include "gst/support/pads.hpp"
#include "gst/support/properties.hpp"

namespace vidette {

/// The C++ side of a GstElement, which owns it. Its methods may throw.
class Element {
 public:
  Element() = default;
  virtual ~Element() = default;
  Element(const Element&) = delete;
  Element& operator=(const Element&) = delete;

  /// Null for an element that is not Vidette's.
  static Element* of(GstElement* element);
  GstElement* gst() const { return gst_; }

  /// Also called on a bare instance, without a GstElement, to learn the names and defaults.
  virtual void declare(Properties& /*properties*/) {}
  /// Adds pads and fixed children.
  virtual void construct() {}
  /// From READY to PAUSED, before the pads are active. From here on, only live properties
  /// change, and only in applyChanges().
  virtual void start() {}
  /// Back in READY, after the pads are inactive. Also called after a start that failed.
  virtual void stop() {}

  /// For a live source: an event that the application sent, such as EOS.
  virtual bool takeSentEvent(EventRef /*event*/) { return false; }

  /// `name` may be null. Returns a pad that it has added, or null.
  virtual GstPad* requestPad(GstPadTemplate* /*kind*/, const char* /*name*/) { return nullptr; }
  /// Forgets a requested pad, which is removed afterwards.
  virtual void releasePad(GstPad* /*pad*/) {}

 protected:
  /// On the streaming thread: gives members the values of live properties that have been set since
  /// the last call, and if there were any, calls `adapt` with their names. If that throws, they get
  /// their old values back, with a warning.
  void applyChanges(const std::function<void(const std::vector<const char*>&)>& adapt);

  GstPadTemplate* padTemplate(const char* name) const;
  /// Adds a pad whose handlers run behind the exception barrier. It is named as its template,
  /// unless `name` is given.
  GstPad* addPad(const char* kind, PadHandlers handlers, const std::string& name = "");

 private:
  friend struct Glue;

  GstElement* gst_ = nullptr;
};

struct PadInfo {
  const char* name;
  GstPadDirection direction;
  std::string caps;
  GstPadPresence presence = GST_PAD_ALWAYS;
};

/// All that GStreamer needs to know about a kind of element.
struct ElementClass {
  const char* name;
  const char* typeName;
  const char* title;
  const char* category;
  const char* description;
  bool isBin = false;
  std::vector<PadInfo> pads;
  std::unique_ptr<Element> (*create)();
  void (*addSignals)(GType) = nullptr;
  bool isLiveSource = false;
};

/// Registers the GType. Call it once for each class.
GType registerType(ElementClass description);

/// The name that an element type has in a pipeline description.
const char* factoryNameOf(GType type);

template <typename Kind, auto... Arguments>
std::unique_ptr<Element> create() {
  return std::make_unique<Kind>(Arguments...);
}

}  // namespace vidette
