// Encodes a video anew with the best encoder present, in a GStreamer pipeline of its own.

#include <gst/gst.h>
#include <vidette/gst.h>

#include <cstdio>

int main(int count, char** arguments) {
  if (count != 4) {
    std::fputs("usage: transcode INPUT OUTPUT.mp4 h264|h265|av1\n", stderr);
    return 2;
  }
  gst_init(nullptr, nullptr);
  vidette_register_elements(nullptr);
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "vdtsource name=source ! vdtencode name=encoder bitrate=0 ! mp4mux ! filesink name=file",
      nullptr);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstElement) encoder = gst_bin_get_by_name(GST_BIN(pipeline), "encoder");
  g_autoptr(GstElement) file = gst_bin_get_by_name(GST_BIN(pipeline), "file");
  g_object_set(source, "location", arguments[1], nullptr);
  g_object_set(file, "location", arguments[2], nullptr);
  gst_util_set_object_arg(G_OBJECT(encoder), "codec", arguments[3]);

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) end =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  g_autofree char* used = nullptr;
  g_object_get(encoder, "encoder", &used, nullptr);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_EOS) {
    std::printf("encoded with %s\n", used);
    return 0;
  }
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(end, &error, nullptr);
  std::fprintf(stderr, "%s\n", error->message);
  return 1;
}
