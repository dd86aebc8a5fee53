#pragma once

#include "gst/support/handles.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// Posts an event on the bus, as a message named vidette-event.
void postEvent(GstElement* element, const Event& event, const Scene& scene);

/// Carries a scene that has no frame, such as that of going offline, in order with the frames.
EventRef wrapFramelessScene(Scene scene);
std::optional<Scene> framelessSceneIn(GstEvent* event);

}  // namespace vidette
