#pragma once

/* What the process-* signals of vdtpostprocess pass. Usable from C. The names and the fields are
 * those of the Qualcomm IM SDK. A handler is
 *
 *   gboolean handler(GstElement*, GstMLFrame*, GstStructure* mlparam, CONTAINER*, gpointer data)
 *
 * Coordinates run from 0 to 1 over the part of the input that holds the image, without padding.
 * Confidences are percentages. Colours are 0xRRGGBBAA, or 0 for none. A container takes ownership
 * of the arrays and the structures that its entries point to. */

/* NOLINTBEGIN(readability-identifier-naming, modernize-*, performance-enum-size,
 * bugprone-macro-parentheses) */

#include <gst/gst.h>

#include "vidette/export.h"

G_BEGIN_DECLS

typedef enum {
  GST_ML_TYPE_INT8,
  GST_ML_TYPE_UINT8,
  GST_ML_TYPE_INT16,
  GST_ML_TYPE_UINT16,
  GST_ML_TYPE_INT32,
  GST_ML_TYPE_UINT32,
  GST_ML_TYPE_INT64,
  GST_ML_TYPE_UINT64,
  GST_ML_TYPE_FLOAT16,
  GST_ML_TYPE_FLOAT32,
  GST_ML_TYPE_BOOL
} GstMLType;

typedef struct {
  GstMLType type;
  guint n_dimensions;
  guint dimensions[8];
  guint8* data;
  gsize size;
} GstMLTensor;

/* The tensors of one batch item. Those of the model must not be written to. */
typedef struct GstMLFrame GstMLFrame;

VIDETTE_API GType vidette_ml_frame_get_type(void);
/* FALSE past the last tensor, and for one of over 8 dimensions. */
VIDETTE_API gboolean vidette_ml_frame_describe(GstMLFrame* frame, guint index, GstMLTensor* tensor);

/* Its data is NULL past the last tensor. */
static inline GstMLTensor gst_ml_frame_get_tensor(GstMLFrame* frame, guint index) {
  GstMLTensor tensor = {GST_ML_TYPE_INT8, 0, {0}, NULL, 0};
  vidette_ml_frame_describe(frame, index, &tensor);
  return tensor;
}

typedef struct {
  GQuark name;
  gfloat confidence;
  guint32 color;
  GstStructure* xtraparams;
} GstMLClassification;

typedef struct {
  GQuark name;
  gfloat confidence;
  guint32 color;
  gfloat x;
  gfloat y;
} GstMLKeypoint;

typedef struct {
  GstMLKeypoint l_kp;
  GstMLKeypoint r_kp;
  guint32 color;
} GstMLKeypointLink;

typedef struct {
  GQuark name;
  gfloat confidence;
  guint32 color;
  gfloat left;
  gfloat top;
  gfloat right;
  gfloat bottom;
  GArray* landmarks; /* Of GstMLKeypoint. */
  GstStructure* xtraparams;
} GstMLDetection;

typedef struct {
  GQuark name;
  gfloat confidence;
  GArray* keypoints; /* Of GstMLKeypoint. */
  GArray* links;     /* Of GstMLKeypointLink. */
  GstStructure* xtraparams;
} GstMLPose;

typedef struct {
  GArray* labels; /* A GQuark for each cell, row by row. */
  GArray* colors; /* Of guint32. */
  guint n_rows;
  guint n_columns;
  GstStructure* xtraparams;
} GstMLSegmentation;

typedef struct {
  GArray* values; /* A gdouble for each cell, row by row. */
  GArray* colors; /* Of guint32. */
  guint n_rows;
  guint n_columns;
  GstStructure* xtraparams;
} GstMLDepthMap;

/* Any of the containers below. GLib's functions work on its entries too. */
typedef struct {
  GArray* entries;
} GstMLResults;

VIDETTE_API GType vidette_ml_results_get_type(void);
/* Adds an entry from a JSON object with its fields, for other languages. FALSE if it is no such
 * object, and the element then fails with the cause. */
VIDETTE_API gboolean vidette_ml_results_append_json(GstMLResults* results, const char* json);

#define VIDETTE_ML_CONTAINER(Container, Entry, prefix)                      \
  typedef GstMLResults Container;                                           \
  static inline void prefix##_append(Container* list, const Entry* entry) { \
    g_array_append_vals(list->entries, entry, 1);                           \
  }                                                                         \
  static inline guint prefix##_size(const Container* list) {                \
    return list->entries->len;                                              \
  }                                                                         \
  static inline void prefix##_resize(Container* list, guint size) {         \
    g_array_set_size(list->entries, size);                                  \
  }                                                                         \
  static inline Entry* prefix##_entry(Container* list, guint index) {       \
    return &g_array_index(list->entries, Entry, index);                     \
  }

VIDETTE_ML_CONTAINER(GstMLClassifications, GstMLClassification, gst_ml_classifications)
VIDETTE_ML_CONTAINER(GstMLDetections, GstMLDetection, gst_ml_detections)
VIDETTE_ML_CONTAINER(GstMLPoses, GstMLPose, gst_ml_poses)
VIDETTE_ML_CONTAINER(GstMLSegmentations, GstMLSegmentation, gst_ml_segmentations)
VIDETTE_ML_CONTAINER(GstMLDepthMaps, GstMLDepthMap, gst_ml_depth_maps)

G_END_DECLS

/* NOLINTEND(readability-identifier-naming, modernize-*, performance-enum-size,
 * bugprone-macro-parentheses) */
