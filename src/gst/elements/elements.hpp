#pragma once

#include <gst/gst.h>

#include <memory>
#include <vector>

#include "gst/encoding/encode.hpp"
#include "gst/source/source.hpp"

namespace vidette {

class Executor;
struct HidingStyle;
struct InferSettings;
struct Site;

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

/// Every element that users can name.
std::vector<GType> publicTypes();

/// Makes an inference element use a loaded model instead of its model properties.
void useExecutor(GstElement* infer, std::shared_ptr<Executor> executor);
/// Sets all of its properties at once.
void useSettings(GstElement* infer, const InferSettings& settings);
/// Tells vdtoverlay what to hide.
void useHiding(GstElement* overlay, const HidingStyle& hiding);
/// Gives vdtzones more to watch than its properties do, also while it plays.
void useSite(GstElement* zones, const Site& site);

}  // namespace vidette
