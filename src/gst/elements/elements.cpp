#include "gst/elements/elements.hpp"

#include <algorithm>

#include "gst/support/element.hpp"
#include "vidette/gst.h"

namespace vidette {

std::vector<GType> publicTypes() {
  return {sourceType(),      inferType(),   detectType(), classifyType(),  preprocessType(),
          postprocessType(), metaMuxType(), bypassType(), streamMuxType(), streamDemuxType(),
          filterType(),      cropType(),    pythonType(), trackType(),     zonesType(),
          overlayType(),     publishType(), encodeType()};
}

}  // namespace vidette

gboolean vidette_register_elements(GstPlugin* plugin) {
  return std::ranges::all_of(vidette::publicTypes(), [&](GType type) {
    return gst_element_register(plugin, vidette::factoryNameOf(type), GST_RANK_NONE, type);
  });
}
