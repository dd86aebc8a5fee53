#pragma once

#include <gst/gst.h>

#include <memory>
#include <vector>

namespace vidette {

class Executor;

GType sourceType();
GType inferType();
GType detectType();
GType classifyType();
GType trackType();
GType overlayType();
GType publishType();
GType encodeType();

/// Part of vdtsource.
GType stampType();

/// Every element that users can name.
std::vector<GType> publicTypes();

/// Makes an inference element use a loaded model instead of its model properties.
void useExecutor(GstElement* infer, std::shared_ptr<Executor> executor);

}  // namespace vidette
