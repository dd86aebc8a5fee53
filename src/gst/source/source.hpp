#pragma once

#include <gst/gst.h>

#include <memory>

namespace vidette {

class StreamTelemetry;
struct SharedCamera;
struct Source;

GType sourceType();
/// Part of vdtsource.
GType stampType();

/// Sets all the properties of vdtsource that are options of a source.
void useSource(GstElement* element, const Source& source);
/// Makes a live vdtsource report to this.
void useTelemetry(GstElement* element, std::shared_ptr<StreamTelemetry> telemetry);
/// Makes vdtsource read this, if it has a feed. Its location is then only a name.
void useCamera(GstElement* element, const SharedCamera& camera);
/// Makes `skip-still` look more closely.
void expectSmallObjects(GstElement* element);

}  // namespace vidette
