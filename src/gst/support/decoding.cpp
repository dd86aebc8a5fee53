#include "gst/support/decoding.hpp"

#include <gst/video/video.h>

#include "gst/support/barrier.hpp"
#include "gst/support/graph.hpp"

namespace vidette {
namespace {

/// FFmpeg's decoders give grey no matrix, or RGB's, and converters then take it for red.
GstPadProbeReturn mendGrayCaps(GstPadProbeInfo* probe) {
  GstEvent* event = gst_pad_probe_info_get_event(probe);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  GstVideoInfo info;
  if (gst_video_info_from_caps(&info, caps) && GST_VIDEO_INFO_IS_GRAY(&info) &&
      info.colorimetry.matrix <= GST_VIDEO_COLOR_MATRIX_RGB) {
    info.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT601;
    probe->data = gst_event_new_caps(CapsRef(gst_video_info_to_caps(&info)).get());
    gst_event_unref(event);
  }
  return GST_PAD_PROBE_OK;
}

}  // namespace

bool canDecode(GstCaps* caps) {
  if (g_str_has_suffix(gst_structure_get_name(gst_caps_get_structure(caps, 0)), "/x-raw"))
    return true;
  const Owned<GList, gst_plugin_feature_list_free> all(
      gst_element_factory_list_get_elements(GST_ELEMENT_FACTORY_TYPE_DECODER, GST_RANK_MARGINAL));
  const Owned<GList, gst_plugin_feature_list_free> fitting(
      gst_element_factory_list_filter(all.get(), caps, GST_PAD_SINK, FALSE));
  return fitting != nullptr;
}

std::string nameOf(GstCaps* caps) {
  return gst_caps_get_size(caps) > 0 ? gst_structure_get_name(gst_caps_get_structure(caps, 0)) : "";
}

bool isPictureKind(const std::string& name) {
  return name.starts_with("video/") || name.starts_with("image/");
}

CapsRef capsOfStream(GstPad* pad) {
  CapsRef caps(gst_pad_get_current_caps(pad));
  return caps ? std::move(caps) : CapsRef(gst_pad_query_caps(pad, nullptr));
}

std::optional<std::int64_t> runningTimeIn(const GstSegment& segment, GstBuffer* buffer) {
  if (segment.format != GST_FORMAT_TIME) return std::nullopt;
  const GstClockTime time =
      gst_segment_to_running_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
  return GST_CLOCK_TIME_IS_VALID(time) ? std::optional<std::int64_t>(time) : std::nullopt;
}

GstElement* addDecoder(GstElement* bin, GstElement* next) {
  GstElement* decoder = addElement(bin, "decodebin");
  const auto onPad = +[](GstElement* element, GstPad* pad, GstElement* converter) {
    guarded(element, [&] { link(pad, padOf(converter, "sink").get()); });
  };
  g_signal_connect(decoder, "pad-added", G_CALLBACK(onPad), next);
  return decoder;
}

void decodeKeyframesAtOnce(GstElement* decoder) {
  addProbe(decoder, padOf(decoder, "sink").get(), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
           [](GstPadProbeInfo* probe) {
             GstEvent* event = gst_pad_probe_info_get_event(probe);
             if (GST_EVENT_TYPE(event) != GST_EVENT_SEGMENT) return GST_PAD_PROBE_OK;
             GstSegment segment;
             gst_event_copy_segment(event, &segment);
             segment.flags = GST_SEGMENT_FLAG_TRICKMODE_KEY_UNITS;
             probe->data = gst_event_new_segment(&segment);
             gst_event_unref(event);
             return GST_PAD_PROBE_OK;
           });
}

GstElement* addVideoConverter(GstElement* bin) {
  GstElement* converter = addElement(bin, "videoconvert", {{"dither", "none"}});
  addProbe(converter, padOf(converter, "sink").get(), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
           mendGrayCaps);
  return converter;
}

void limitDecoderThreads(GstElement* decodebin, unsigned threads) {
  const auto onAdded = +[](GstElement* /*bin*/, GstElement* added, void* count) {
    if (g_str_has_prefix(G_OBJECT_TYPE_NAME(added), "avdec_") && hasProperty(added, "max-threads"))
      g_object_set(added, "max-threads", GPOINTER_TO_INT(count), nullptr);
  };
  if (threads > 0)
    g_signal_connect(decodebin, "element-added", G_CALLBACK(onAdded),
                     GUINT_TO_POINTER(threads));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace vidette
