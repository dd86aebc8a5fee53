#include "gst/support/element.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "gst/support/debug.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

GQuark instanceKey() {
  static const GQuark kKey = g_quark_from_static_string("vidette-instance");
  return kKey;
}

GQuark classKey() {
  static const GQuark kKey = g_quark_from_static_string("vidette-class");
  return kKey;
}

/// A property's value, apart from its member.
class HeldValue {
 public:
  explicit HeldValue(GParamSpec* property) : spec(property) {
    g_value_init(&value, spec->value_type);
  }
  ~HeldValue() { g_value_unset(&value); }
  HeldValue(const HeldValue&) = delete;
  HeldValue& operator=(const HeldValue&) = delete;

  GParamSpec* spec;
  GValue value = G_VALUE_INIT;
};

using HeldValues = std::map<guint, HeldValue>;  ///< By the property's id.

struct Instance {
  std::unique_ptr<Element> element;
  Properties properties;
  const ElementClass* description = nullptr;
  std::mutex mutex;  ///< Guards the next two, and all writes to the members behind properties.
  bool started = false;
  HeldValues changes;
  std::atomic<bool> changed = false;

  static Instance* of(void* object) {
    return static_cast<Instance*>(g_object_get_qdata(G_OBJECT(object), instanceKey()));
  }

  GstElementClass* parentClass() const {
    return GST_ELEMENT_CLASS(
        g_type_class_peek(description->isBin ? GST_TYPE_BIN : GST_TYPE_ELEMENT));
  }

  void setStarted(bool value) {
    const std::scoped_lock lock(mutex);
    started = value;
    swapIn(std::exchange(changes, {}));
  }

  /// Gives the values that the members had.
  HeldValues swapIn(const HeldValues& values) {
    HeldValues old;
    for (const auto& [id, held] : values) {
      const Properties::Entry& entry = properties.entries().at(id - 1);
      entry.get(&old.try_emplace(id, held.spec).first->second.value);
      entry.set(&held.value);
    }
    return old;
  }

  void stop() {
    guarded(element->gst(), [&] { element->stop(); });
    setStarted(false);
  }
};

const ElementClass* descriptionOf(GType type) {
  for (; type != 0; type = g_type_parent(type)) {
    if (void* found = g_type_get_qdata(type, classKey())) return static_cast<ElementClass*>(found);
  }
  return nullptr;
}

void getProperty(GObject* object, guint id, GValue* value, GParamSpec* /*spec*/) {
  Instance& instance = *Instance::of(object);
  guarded(GST_ELEMENT(object), [&] {
    const std::scoped_lock lock(instance.mutex);
    if (instance.changes.contains(id)) return g_value_copy(&instance.changes.at(id).value, value);
    instance.properties.entries().at(id - 1).get(value);
  });
}

void setProperty(GObject* object, guint id, const GValue* value, GParamSpec* spec) {
  Instance& instance = *Instance::of(object);
  guarded(GST_ELEMENT(object), [&] {
    std::unique_lock lock(instance.mutex);
    const Properties::Entry& entry = instance.properties.entries().at(id - 1);
    if (!instance.started) return entry.set(value);
    if (entry.live) {
      g_value_copy(value, &instance.changes.try_emplace(id, spec).first->second.value);
      instance.changed = true;
      return;
    }
    lock.unlock();
    postWarning(GST_ELEMENT(object),
                std::string(spec->name) + " was not changed: that needs the NULL or READY state");
  });
}

GstStateChangeReturn changeState(GstElement* element, GstStateChange change) {
  Instance& instance = *Instance::of(element);
  const bool starting = change == GST_STATE_CHANGE_READY_TO_PAUSED;
  logFor(element, GST_LEVEL_DEBUG, gst_state_change_get_name(change));
  if (starting) instance.setStarted(true);
  const GstStateChangeReturn result =
      !starting || guarded(element, [&] { instance.element->start(); })
          ? instance.parentClass()->change_state(element, change)
          : GST_STATE_CHANGE_FAILURE;
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (starting && result == GST_STATE_CHANGE_FAILURE)) {
    instance.stop();
  }
  const bool pauses = GST_STATE_TRANSITION_NEXT(change) == GST_STATE_PAUSED;
  return instance.description->isLiveSource && pauses && result != GST_STATE_CHANGE_FAILURE
             ? GST_STATE_CHANGE_NO_PREROLL
             : result;
}

GstPad* requestPad(GstElement* element, GstPadTemplate* kind, const char* name,
                   const GstCaps* /*caps*/) {
  return guarded<GstPad*>(element, nullptr,
                          [&] { return Element::of(element)->requestPad(kind, name); });
}

void releasePad(GstElement* element, GstPad* pad) {
  guarded(element, [&] { Element::of(element)->releasePad(pad); });
  gst_pad_set_active(pad, FALSE);
  gst_element_remove_pad(element, pad);
}

gboolean sendEvent(GstElement* element, GstEvent* event) {
  return guarded(element, false,
                 [&] { return Element::of(element)->takeSentEvent(EventRef(event)); });
}

void logNegotiation(GstElement* element, GstPad* added) {
  const auto onCaps = +[](GstPad* pad, GParamSpec* /*spec*/, GstElement* owner) {
    if (const CapsRef caps{gst_pad_get_current_caps(pad)})
      logFor(owner, GST_LEVEL_INFO, GST_PAD_NAME(pad), " has ", textOf(caps.get()));
  };
  g_signal_connect(added, "notify::caps", G_CALLBACK(onCaps), element);
}

void initClass(void* klass, void* data) {
  const auto& description = *static_cast<const ElementClass*>(data);
  auto* objectClass = G_OBJECT_CLASS(klass);
  auto* elementClass = GST_ELEMENT_CLASS(klass);
  objectClass->get_property = getProperty;
  objectClass->set_property = setProperty;
  elementClass->change_state = changeState;
  elementClass->request_new_pad = requestPad;
  elementClass->release_pad = releasePad;
  if (description.isLiveSource) elementClass->send_event = sendEvent;
  if (description.addSignals != nullptr) description.addSignals(G_TYPE_FROM_CLASS(klass));
  gst_element_class_set_static_metadata(elementClass, description.title, description.category,
                                        description.description, "The Vidette authors");
  for (const PadInfo& pad : description.pads) {
    const CapsRef caps(gst_caps_from_string(pad.caps.c_str()));
    GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(
        elementClass, gst_pad_template_new(pad.name, pad.direction, pad.presence, caps.get()));
  }
  const std::unique_ptr<Element> bare = description.create();
  Properties properties;
  bare->declare(properties);
  guint id = 0;
  for (const Properties::Entry& entry : properties.entries()) {
    GParamSpec* spec = entry.makeSpec();
    if (entry.live)
      spec->flags = static_cast<GParamFlags>((spec->flags & ~GST_PARAM_MUTABLE_READY) |
                                             GST_PARAM_MUTABLE_PLAYING);
    g_object_class_install_property(objectClass, ++id, spec);
  }
}

}  // namespace

struct Glue {
  static void initInstance(GTypeInstance* object, void* klass) {
    auto* instance = new Instance;
    instance->description = descriptionOf(G_TYPE_FROM_CLASS(klass));
    instance->element = instance->description->create();
    instance->element->gst_ = GST_ELEMENT(object);
    g_object_set_qdata_full(G_OBJECT(object), instanceKey(), instance,
                            [](void* data) { delete static_cast<Instance*>(data); });
    if (instance->description->isLiveSource) GST_OBJECT_FLAG_SET(object, GST_ELEMENT_FLAG_SOURCE);
    instance->element->declare(instance->properties);
    g_signal_connect(object, "pad-added", G_CALLBACK(logNegotiation), nullptr);
    instance->element->construct();
  }
};

Element* Element::of(GstElement* element) {
  const Instance* instance = Instance::of(element);
  return instance != nullptr ? instance->element.get() : nullptr;
}

void Element::applyChanges(const std::function<void(const std::vector<const char*>&)>& adapt) {
  Instance& instance = *Instance::of(gst_);
  if (!instance.changed.exchange(false)) return;
  std::unique_lock lock(instance.mutex);
  const HeldValues old = instance.swapIn(std::exchange(instance.changes, {}));
  lock.unlock();
  std::vector<const char*> names;
  for (const auto& [id, held] : old) names.push_back(held.spec->name);
  if (names.empty()) return;
  const std::string list = join({names.begin(), names.end()});
  try {
    adapt(names);
    logFor(gst_, GST_LEVEL_INFO, "changed ", list);
  } catch (const Error& error) {
    lock.lock();
    instance.swapIn(old);
    lock.unlock();
    postWarning(gst_, concat(list, " was not changed: ", error.what()));
  }
}

GstPadTemplate* Element::padTemplate(const char* name) const {
  return gst_element_class_get_pad_template(GST_ELEMENT_GET_CLASS(gst_), name);
}

GstPad* Element::addPad(const char* kind, PadHandlers handlers, const std::string& name) {
  GstPad* pad = gst_pad_new_from_template(padTemplate(kind), name.empty() ? kind : name.c_str());
  setHandlers(pad, std::move(handlers));
  return gst_element_add_pad(gst_, pad) ? pad : nullptr;
}

GType registerType(ElementClass description) {
  logToGStreamer();
  auto* kept = new ElementClass(std::move(description));  // Types live as long as the process.
  const GType parent = kept->isBin ? GST_TYPE_BIN : GST_TYPE_ELEMENT;
  GTypeQuery sizes{};
  g_type_query(parent, &sizes);
  GTypeInfo info{};
  info.class_size = static_cast<guint16>(sizes.class_size);
  info.class_init = initClass;
  info.class_data = kept;
  info.instance_size = static_cast<guint16>(sizes.instance_size);
  info.instance_init = Glue::initInstance;
  const GType type = g_type_register_static(parent, kept->typeName, &info, G_TYPE_FLAG_NONE);
  g_type_set_qdata(type, classKey(), kept);
  addDebugCategory(type, kept->name, kept->title);
  return type;
}

const char* factoryNameOf(GType type) {
  return descriptionOf(type)->name;
}

}  // namespace vidette
