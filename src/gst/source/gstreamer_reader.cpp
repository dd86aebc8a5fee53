#include <filesystem>

#include "core/rect.hpp"
#include "gst/source/file_reader.hpp"
#include "gst/support/barrier.hpp"
#include "gst/support/decoding.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/pads.hpp"
#include "media/frame_lists.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

std::string secondsText(std::int64_t ns) {
  return formatFixed(static_cast<double>(ns) / GST_SECOND, 1) + " s";
}

/// GStreamer's demuxers end a cut file without a word.
void noteShortfall(GstElement* bin, GstPad* pad) {
  const auto endNs = std::make_shared<std::int64_t>(0);
  addProbe(bin, pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, [=](GstPadProbeInfo* info) {
    if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0) {
      const GstBuffer* buffer = gst_pad_probe_info_get_buffer(info);
      if (GST_BUFFER_PTS_IS_VALID(buffer)) *endNs = static_cast<std::int64_t>(buffer->pts);
    } else if (gint64 stated = 0; (info->type & GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM) != 0 &&
                                  gst_pad_probe_info_get_event(info)->type == GST_EVENT_EOS &&
                                  gst_pad_query_duration(pad, GST_FORMAT_TIME, &stated) &&
                                  stated - *endNs > std::max<gint64>(GST_SECOND, stated / 50)) {
      postWarning(bin, concat("it ends at ", secondsText(*endNs), " of ", secondsText(stated),
                              ", so it may be cut short"));
    }
    return GST_PAD_PROBE_OK;
  });
}

/// Chooses among the streams of a decodebin, once it has shown them all.
class StreamChooser {
 public:
  StreamChooser(GstElement* bin, FileSettings settings, FileOutputs& outputs)
      : bin_(bin), settings_(std::move(settings)), outputs_(outputs) {}

  static gboolean onContinue(GstElement* /*decoder*/, GstPad* /*pad*/, GstCaps* caps,
                             StreamChooser* self) {
    return self->named([&] { refuseHuge(caps); }) && !self->isKept(caps);
  }

  static void onUnknown(GstElement* /*decoder*/, GstPad* /*pad*/, GstCaps* caps,
                        StreamChooser* self) {
    const std::string kind = nameOf(caps);
    if (isPictureKind(kind) ||
        (kind.starts_with("audio/") && self->outputs_.keptAudio() != nullptr))
      postWarning(self->bin_, "GStreamer has no decoder for its " + kind + " track");
  }

  static void onComplete(GstElement* decoder, StreamChooser* self) {
    self->named([&] { self->connect(decoder); });
  }

 private:
  bool named(const std::function<void()>& body) const {
    return guarded(bin_, [&] {
      try {
        body();
      } catch (const Error& error) {
        fail("cannot read ", settings_.location, ": ", error.what());
      }
    });
  }

  /// A decoder takes the memory for whatever size a header claims.
  static void refuseHuge(GstCaps* caps) {
    int width = 0;
    int height = 0;
    if (gst_caps_get_size(caps) == 0) return;
    gst_structure_get(gst_caps_get_structure(caps, 0), "width", G_TYPE_INT, &width, "height",
                      G_TYPE_INT, &height, nullptr);
    if (std::max(width, height) > kMaxPictureSide)
      fail("the picture is ", width, "x", height, "; each side must be from 1 to ",
           kMaxPictureSide);
  }

  bool isKept(GstCaps* caps) const {
    return outputs_.keptAudio() != nullptr && !isNamed(caps, "audio/x-raw") &&
           gst_caps_can_intersect(caps, outputs_.keptAudio());
  }

  void connect(GstElement* decoder) {
    std::vector<GstPad*> videos;
    GstPad* sound = nullptr;
    for (const GList* item = decoder->srcpads; item != nullptr; item = item->next) {
      const std::string kind = nameOf(capsOfStream(GST_PAD(item->data)).get());
      if (kind == "video/x-raw") videos.push_back(GST_PAD(item->data));
      if (kind.starts_with("audio/") && sound == nullptr) sound = GST_PAD(item->data);
    }
    if (outputs_.choosesSound(!videos.empty(), sound != nullptr)) {
      noteShortfall(bin_, sound);
      return outputs_.connectMainSound(sound);
    }
    if (settings_.videoTrack > videos.size())
      fail("it has no video track ", settings_.videoTrack, ", only ", videos.size());
    if (settings_.videoTrack == 0 && videos.size() > 1)
      postWarning(bin_, concat("it has ", videos.size(), " video tracks, and only the first is ",
                               "read. Set video-track to choose another."));
    GstPad* video = videos[std::max(settings_.videoTrack, 1U) - 1];
    noteShortfall(bin_, video);
    link(video, padOf(outputs_.converter(), "sink").get());
    if (sound != nullptr && outputs_.keptAudio() != nullptr)
      outputs_.connectAudio(sound, isKept(capsOfStream(sound).get()));
  }

  GstElement* bin_;
  FileSettings settings_;
  FileOutputs& outputs_;
};

}  // namespace

void readWithGStreamer(GstElement* bin, const FileSettings& settings, FileOutputs& outputs) {
  std::error_code absent;
  if (isFramePattern(settings.location) || std::filesystem::is_directory(settings.location, absent))
    fail("cannot read ", settings.location, ": only FFmpeg reads pictures as a video");
  if (settings.neededInterval > 1) postWarning(bin, "GStreamer decodes all of its frames");
  if (settings.framesPerSecond > 0) postWarning(bin, "GStreamer reads it, so fps is not used");

  // decodebin3 refuses files that have a data track, and waits for ever on some cut ones.
  GstElement* decoder = addElement(
      bin, "decodebin", {{"force-sw-decoders", settings.decoder == "software" ? "true" : "false"}});
  tuneDecoder(decoder, outputs.converter(), settings.threads);
  auto* chooser = new StreamChooser(bin, settings, outputs);
  g_object_set_data_full(G_OBJECT(decoder), "vidette-chooser", chooser,
                         [](void* held) { delete static_cast<StreamChooser*>(held); });
  g_signal_connect(decoder, "autoplug-continue", G_CALLBACK(StreamChooser::onContinue), chooser);
  g_signal_connect(decoder, "unknown-type", G_CALLBACK(StreamChooser::onUnknown), chooser);
  g_signal_connect(decoder, "no-more-pads", G_CALLBACK(StreamChooser::onComplete), chooser);
  link({settings.location == "-" ? addElement(bin, "fdsrc")
                                 : addElement(bin, "filesrc", {{"location", settings.location}}),
        decoder});
}

}  // namespace vidette
