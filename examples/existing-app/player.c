/* A player that has gained tracking. All that was added is in addAnalysis() and printRecord().
 * Usage: player VIDEO MODEL [SINK] */

#include <vidette/gst.h>

static void printRecord(G_GNUC_UNUSED GstElement* tap, GstBuffer* buffer,
                        G_GNUC_UNUSED gpointer data) {
  char* record = vidette_buffer_get_record(buffer);
  if (record != NULL) g_print("%s\n", record);
  g_free(record);
}

static void addAnalysis(GstElement* player, const char* model) {
  vidette_register_elements(NULL);
  GstElement* filter = gst_parse_bin_from_description(
      "videoconvert ! vdtdetect name=detect ! vdttrack ! identity name=tap ! vdtoverlay", TRUE,
      NULL);
  GstElement* detect = gst_bin_get_by_name(GST_BIN(filter), "detect");
  GstElement* tap = gst_bin_get_by_name(GST_BIN(filter), "tap");
  g_object_set(detect, "model", model, NULL);
  g_signal_connect(tap, "handoff", G_CALLBACK(printRecord), NULL);
  g_object_set(player, "video-filter", filter, NULL);
  gst_object_unref(detect);
  gst_object_unref(tap);
}

int main(int count, char** arguments) {
  gst_init(&count, &arguments);
  if (count < 3) {
    g_printerr("usage: player VIDEO MODEL [SINK]\n");
    return 2;
  }
  GstElement* player = gst_element_factory_make("playbin", NULL);
  GstElement* sink = gst_element_factory_make(count > 3 ? arguments[3] : "autovideosink", NULL);
  char* uri = gst_filename_to_uri(arguments[1], NULL);
  g_object_set(player, "uri", uri, "video-sink", sink, NULL);
  g_free(uri);

  addAnalysis(player, arguments[2]);

  gst_element_set_state(player, GST_STATE_PLAYING);
  GstMessage* end = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(player), GST_CLOCK_TIME_NONE,
                                               GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  GError* error = NULL;
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) gst_message_parse_error(end, &error, NULL);
  if (error != NULL) g_printerr("%s\n", error->message);
  const int status = error != NULL;
  g_clear_error(&error);
  gst_message_unref(end);
  gst_element_set_state(player, GST_STATE_NULL);
  gst_object_unref(player);
  return status;
}
