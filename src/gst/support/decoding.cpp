#include "gst/support/decoding.hpp"

#include <gst/video/video.h>

#include "gst/support/barrier.hpp"
#include "gst/support/colorimetry.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"

namespace vidette {
namespace {

GstPadProbeReturn addMatrixToCaps(GstPadProbeInfo* probe) {
  GstEvent* event = gst_pad_probe_info_get_event(probe);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return GST_PAD_PROBE_OK;
  GstCaps* caps = nullptr;
  gst_event_parse_caps(event, &caps);
  if (const CapsRef mended = withMatrix(caps)) {
    probe->data = gst_event_new_caps(mended.get());
    gst_event_unref(event);
  }
  return GST_PAD_PROBE_OK;
}

/// The kinds of memory that a decoder before this converter may give.
CapsRef memoryWantedBy(GstElement* converter) {
  const CapsRef taken(gst_pad_peer_query_caps(padOf(converter, "src").get(), nullptr));
  CapsRef wanted(gst_caps_new_empty());
  if (!isInSystemMemory(taken.get())) wanted.reset(gst_caps_copy(taken.get()));
  return CapsRef(gst_caps_merge(wanted.release(), gst_caps_from_string("video/x-raw")));
}

void fitDecoderTo(GstElement* converter, GstElement* decoder) {
  const PadRef in = padOf(decoder, "sink");
  const PadRef out = padOf(decoder, "src");
  if (!in || !out) return;
  const CapsRef offered(gst_pad_get_pad_template_caps(out.get()));
  const bool fits = gst_caps_can_intersect(offered.get(), memoryWantedBy(converter).get());
  // Both bins go on to the next decoder when one refuses its input.
  addProbe(
      decoder, fits ? out.get() : in.get(),
      GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH, [=](GstPadProbeInfo* probe) {
        GstQuery* query = gst_pad_probe_info_get_query(probe);
        if (fits && GST_QUERY_TYPE(query) != GST_QUERY_CAPS) return GST_PAD_PROBE_OK;
        const CapsRef answer = fits ? memoryWantedBy(converter) : CapsRef(gst_caps_new_empty());
        return answerCaps(query, answer.get()) ? GST_PAD_PROBE_HANDLED : GST_PAD_PROBE_OK;
      });
}

bool hasDecoder(GstCaps* caps, GstElementFactoryListType type) {
  const Owned<GList, gst_plugin_feature_list_free> all(
      gst_element_factory_list_get_elements(type, GST_RANK_MARGINAL));
  const Owned<GList, gst_plugin_feature_list_free> fitting(
      gst_element_factory_list_filter(all.get(), caps, GST_PAD_SINK, FALSE));
  for (const GList* item = fitting.get(); item != nullptr; item = item->next) {
    if (gst_element_factory_list_is_type(GST_ELEMENT_FACTORY(item->data),
                                         GST_ELEMENT_FACTORY_TYPE_DECODER))
      return true;
  }
  return false;
}

}  // namespace

bool canDecode(GstCaps* caps) {
  return nameOf(caps).ends_with("/x-raw") || hasDecoder(caps, GST_ELEMENT_FACTORY_TYPE_DECODER);
}

bool hasHardwareDecoder(GstCaps* caps) {
  return hasDecoder(caps, GST_ELEMENT_FACTORY_TYPE_HARDWARE);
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

std::optional<std::int64_t> runningTimeOn(GstPad* pad, GstBuffer* buffer) {
  const EventRef event(gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0));
  const GstSegment* segment = nullptr;
  if (event) gst_event_parse_segment(event.get(), &segment);
  if (segment == nullptr || segment->format != GST_FORMAT_TIME) return std::nullopt;
  guint64 time = 0;
  const int sign =
      gst_segment_to_running_time_full(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer), &time);
  return sign != 0 ? std::optional(sign * static_cast<std::int64_t>(time)) : std::nullopt;
}

bool isInSystemMemory(const GstCaps* caps) {
  if (gst_caps_get_size(caps) == 0) return true;
  const GstCapsFeatures* features = gst_caps_get_features(caps, 0);
  return gst_caps_features_is_any(features) ||
         gst_caps_features_contains(features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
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
           addMatrixToCaps);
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

void tuneDecoder(GstElement* decodebin, GstElement* converter, unsigned threads) {
  limitDecoderThreads(decodebin, threads);
  const auto onAdded = +[](GstElement* bin, GstElement* added, GstElement* next) {
    const std::string kind = orEmpty(gst_element_get_metadata(added, GST_ELEMENT_METADATA_KLASS));
    const auto has = [&](const char* word) { return kind.find(word) != std::string::npos; };
    if (has("Decoder") && (has("Video") || has("Image")))
      guarded(bin, [&] { fitDecoderTo(next, added); });
  };
  g_signal_connect(decodebin, "element-added", G_CALLBACK(onAdded), converter);
}

}  // namespace vidette
