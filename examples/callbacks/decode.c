/* Prints the best box of a YOLOv8 model. Usage: decode VIDEO MODEL */

#include <vidette/gst.h>
#include <vidette/ml.h>

static float field(const GstStructure* mlparam, const char* name) {
  gint value = 0;
  gst_structure_get_int(mlparam, name, &value);
  return (float)value;
}

static gboolean decode(G_GNUC_UNUSED GstElement* element, GstMLFrame* frame, GstStructure* mlparam,
                       GstMLDetections* detections, G_GNUC_UNUSED gpointer data) {
  const GstMLTensor tensor = gst_ml_frame_get_tensor(frame, 0);
  if (tensor.type != GST_ML_TYPE_FLOAT32 || tensor.n_dimensions != 3 || tensor.dimensions[1] < 5)
    return FALSE;
  const float* values = (const float*)tensor.data;
  const gsize count = tensor.dimensions[2];
  gsize best = 4 * count;
  for (gsize i = best; i < tensor.dimensions[1] * count; ++i)
    best = values[i] > values[best] ? i : best;
  if (values[best] < 0.5F) return TRUE;

  const float* box = values + best % count;
  const float width = field(mlparam, "input-region-width");
  const float height = field(mlparam, "input-region-height");
  GstMLDetection found = {.name = g_quark_from_static_string("best"),
                          .confidence = 100 * values[best]};
  found.left = (box[0] - box[2 * count] / 2 - field(mlparam, "input-region-x")) / width;
  found.top = (box[count] - box[3 * count] / 2 - field(mlparam, "input-region-y")) / height;
  found.right = found.left + box[2 * count] / width;
  found.bottom = found.top + box[3 * count] / height;
  found.xtraparams =
      gst_structure_new("extra", "class", G_TYPE_INT, (gint)(best / count - 4), NULL);
  gst_ml_detections_append(detections, &found);
  return TRUE;
}

int main(int count, char** arguments) {
  gst_init(&count, &arguments);
  if (count != 3 || !vidette_register_elements(NULL)) return 2;
  GstElement* pipeline = gst_parse_launch(
      "vdtsource name=source ! vdtpreprocess ! vdtinfer name=infer ! vdtpostprocess name=decoder ! "
      "text/x-raw ! fdsink",
      NULL);
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "source::location", arguments[1], "infer::model",
                      arguments[2], NULL);
  GstElement* decoder = gst_bin_get_by_name(GST_BIN(pipeline), "decoder");
  g_signal_connect(decoder, "process-object-detection", G_CALLBACK(decode), NULL);
  gst_object_unref(decoder);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  GstMessage* end = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE,
                                               GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  GError* error = NULL;
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) gst_message_parse_error(end, &error, NULL);
  const gboolean failed = error != NULL;
  if (failed) g_printerr("%s\n", error->message);
  g_clear_error(&error);
  gst_message_unref(end);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
  return failed;
}
