#pragma once

#include <gst/gst.h>

namespace vidette {

GType encodeType();

}  // namespace vidette
