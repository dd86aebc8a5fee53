#pragma once

#include <atomic>
#include <cstdint>

#include "util/fail.hpp"

// A log of decisions, for finding faults in the field. It goes to GStreamer's debug system, with a
// category for each topic. What a user should read is a Notice instead.

namespace vidette {

enum class Topic : std::uint8_t { Job, Model, Live, Output, Broker, Recording };

struct LogTarget {
  bool (*wants)(Topic topic, bool detail);
  void (*write)(Topic topic, bool detail, const std::string& text);
};

inline std::atomic<const LogTarget*> logTarget = nullptr;

template <typename... Parts>
void logAt(Topic topic, bool detail, const Parts&... parts) {
  const LogTarget* target = logTarget;
  if (target != nullptr && target->wants(topic, detail))
    target->write(topic, detail, concat(parts...));
}

template <typename... Parts>
void logInfo(Topic topic, const Parts&... parts) {
  logAt(topic, false, parts...);
}

/// For what may happen on every frame.
template <typename... Parts>
void logDebug(Topic topic, const Parts&... parts) {
  logAt(topic, true, parts...);
}

}  // namespace vidette
