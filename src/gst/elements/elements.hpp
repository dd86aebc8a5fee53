#pragma once

#include <gst/gst.h>

#include <memory>
#include <vector>

namespace vidette {

class Executor;
class StreamTelemetry;
struct InferSettings;
struct LiveSettings;
struct SharedCamera;
struct Site;

GType sourceType();
GType inferType();
GType detectType();
GType classifyType();
GType preprocessType();
GType postprocessType();
GType metaMuxType();
GType bypassType();
GType streamMuxType();
GType streamDemuxType();
GType filterType();
GType cropType();
GType pythonType();
GType trackType();
GType zonesType();
GType overlayType();
GType publishType();
GType encodeType();

/// Part of vdtsource.
GType stampType();

/// Every element that users can name.
std::vector<GType> publicTypes();

/// Makes an inference element use a loaded model instead of its model properties.
void useExecutor(GstElement* infer, std::shared_ptr<Executor> executor);
/// Sets all of its properties at once.
void useSettings(GstElement* infer, const InferSettings& settings);
/// Sets all of the properties that vdtsource has for live sources.
void useLiveSettings(GstElement* source, const LiveSettings& settings);
/// Makes a live vdtsource report to this.
void useTelemetry(GstElement* source, std::shared_ptr<StreamTelemetry> telemetry);
/// Makes vdtsource read this, if it has a feed. Its location is then only a name.
void useCamera(GstElement* source, const SharedCamera& camera);
/// Gives vdtzones more to watch than its properties do.
void useSite(GstElement* zones, const Site& site);

}  // namespace vidette
