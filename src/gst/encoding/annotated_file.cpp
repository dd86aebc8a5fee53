#include "gst/encoding/annotated_file.hpp"

#include "gst/encoding/encode.hpp"
#include "gst/meta/metadata_filter.hpp"
#include "gst/support/graph.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

/// The first of a link's targets that is not a link.
std::string resolved(const std::string& path) {
  std::error_code error;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, error);
  return error ? path : real.string();
}

}  // namespace

AnnotatedFile::AnnotatedFile(GstElement* pipeline, GstElement* upstream, const std::string& path,
                             const std::vector<Setting>& encoding)
    : pipeline_(pipeline), path_(resolved(path)), partialPath_(path_ + ".partial") {
  std::error_code ignored;
  if (std::filesystem::is_other(path_, ignored)) partialPath_ = path_;  // A device or a pipe.
  const OutputFormat& format = *outputFormatOf(path);
  writer_ = addElement(pipeline, format.writer);
  GstElement* sink =
      addElement(pipeline, "filesink", {{"location", partialPath_}, {"async", "false"}});
  if (format.still) {
    const bool jpeg = std::string_view(format.writer) == "jpegenc";
    if (jpeg) g_object_set(writer_, "quality", 92, nullptr);
    // From RGB, the JPEG library converts with the matrix and range that viewers assume.
    link({upstream, addElement(pipeline, "videoconvert"),
          addElement(pipeline, "capsfilter", {{"caps", "video/x-raw,format=RGB"}}), writer_, sink});
  } else {
    GstElement* encoder = addElement(pipeline, encodeType(), encoding);
    // The video waits here for a camera's late sound, until silence takes its place after 2 s.
    GstElement* queue = addElement(pipeline, "queue",
                                   {{"max-size-buffers", "0"},
                                    {"max-size-time", "3000000000"},
                                    {"max-size-bytes", "33554432"}});
    link({upstream, encoder, queue, writer_, sink});
    // The default time scale rounds the timestamps of a variable rate.
    const PadRef track(gst_pad_get_peer(padOf(queue, "src").get()));
    gst_util_set_object_arg(G_OBJECT(track.get()), "trak-timescale", "90000");
  }
  claim_.emplace(partialPath_, OutputFile::Mode::Replace);  // Fails now, with a plain message.
}

AnnotatedFile::~AnnotatedFile() {
  std::error_code ignored;
  if (claim_ && partialPath_ != path_) std::filesystem::remove(partialPath_, ignored);
}

void AnnotatedFile::addAudio(GstPad* pad, bool decoded) {
  // The sound waits here while its frames are in the model and the encoder.
  std::vector<GstElement*> chain{addElement(
      pipeline_, "queue",
      {{"max-size-buffers", "0"}, {"max-size-time", "0"}, {"max-size-bytes", "67108864"}})};
  const CapsRef caps(gst_pad_get_pad_template_caps(pad));
  if (decoded || gst_structure_has_name(gst_caps_get_structure(caps.get(), 0), "audio/x-raw")) {
    for (const char* name : {"audioconvert", "audioresample", "avenc_aac"}) {
      chain.push_back(addElement(pipeline_, name));
    }
  }
  chain.push_back(addElement(pipeline_, "aacparse"));
  if (!keepsSoundTags_) {
    addProbe(chain.front(), padOf(chain.front(), "sink").get(), GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM,
             [](GstPadProbeInfo* info) {
               info->data = withoutMetadata(EventRef(GST_EVENT(info->data))).release();
               return info->data != nullptr ? GST_PAD_PROBE_OK : GST_PAD_PROBE_HANDLED;
             });
  }
  link(chain);
  link({chain.back(), writer_});
  startElements(chain);
  link(pad, padOf(chain.front(), "sink").get());
}

void AnnotatedFile::commit() {
  std::error_code error;
  if (partialPath_ != path_) std::filesystem::rename(partialPath_, path_, error);
  if (error) fail("cannot write ", path_, ": ", error.message());
  claim_.reset();
}

}  // namespace vidette
