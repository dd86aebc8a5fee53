#pragma once

/* For programs that build their own GStreamer pipelines. Usable from C. */

#include <gst/gst.h>

#include "vidette/export.h"

G_BEGIN_DECLS

/* Makes the vdt* elements available without installing the plugin. Call it after gst_init().
 * `plugin` is NULL, except in the plugin's own entry point. */
VIDETTE_API gboolean vidette_register_elements(GstPlugin* plugin);

/* The result record of a buffer that has passed a vdt* element, as JSON, or NULL.
 * A buffer of sound has one line for each window that ends in it. Free it with g_free(). */
VIDETTE_API char* vidette_buffer_get_record(GstBuffer* buffer);

G_END_DECLS

#ifdef __cplusplus
#include <optional>

#include "vidette/scene.hpp"

namespace vidette {

/// The scene of a buffer that has passed a vdt* element, in the buffer's stored pixels.
VIDETTE_API std::optional<Scene> sceneOf(GstBuffer* buffer);

/// The scenes of the windows that end in a buffer of sound.
VIDETTE_API std::vector<Scene> windowsOf(GstBuffer* buffer);

}  // namespace vidette
#endif
