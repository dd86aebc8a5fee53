#include "rtsp/pusher.hpp"

#include "gst/elements/elements.hpp"
#include "gst/encoding/encoders.hpp"
#include "gst/meta/scene_meta.hpp"
#include "gst/support/pads.hpp"
#include "media/parts.hpp"
#include "util/fail.hpp"
#include "util/retry.hpp"
#include "util/threads.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

constexpr const char* kPushedCaps =
    "video/x-h264,stream-format=byte-stream,alignment=au; "
    "video/x-h265,stream-format=byte-stream,alignment=au; "
    "video/x-av1,stream-format=obu-stream,alignment=tu";

bool isKeyframe(const SampleRef& frame) {
  return !GST_BUFFER_FLAG_IS_SET(gst_sample_get_buffer(frame.get()), GST_BUFFER_FLAG_DELTA_UNIT);
}

std::int64_t decodingTimeOf(const SampleRef& frame) {
  return static_cast<std::int64_t>(GST_BUFFER_DTS_OR_PTS(gst_sample_get_buffer(frame.get())));
}

/// The last part of an RTMP path is usually a secret key.
std::string nameOfTarget(Url url) {
  if (url.scheme.starts_with("rtmp") && url.rest.rfind('/') > 0 && !url.rest.empty())
    url.rest = url.rest.substr(0, url.rest.rfind('/')) + "/***";
  return withoutSecrets(url.withoutLogin());
}

}  // namespace

Pusher::Pusher(GstElement* pipeline, GstElement* upstream, const std::string& url,
               const std::vector<Setting>& encoding, Notify notify)
    : libav_(libavPart()),
      url_(Url::parse(url).withLogin()),
      name_(nameOfTarget(Url::parse(url))),
      notify_(std::move(notify)) {
  GstElement* encoder = addElement(pipeline, encodeType(), encoding);
  GstElement* sink =
      addElement(pipeline, "fakesink", {{"async", "false"}, {"enable-last-sample", "false"}});
  link({upstream, encoder, addElement(pipeline, "capsfilter", {{"caps", kPushedCaps}}), sink});
  const PadRef end = padOf(sink, "sink");
  // A file is played at its own pace.
  onCaps(sink, end.get(), [sink, pad = end.get()](GstCaps* /*caps*/) {
    g_object_set(sink, "sync", static_cast<gboolean>(!isUpstreamLive(pad)), nullptr);
  });
  onBuffers(sink, end.get(), [this, pad = end.get()](GstBuffer* buffer) { enqueue(pad, buffer); });
  thread_ = startThread([this](const std::stop_token& stop) { work(stop); });
}

Pusher::~Pusher() {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::seconds(1),
                    [this] { return frames_.empty() || !trouble_.empty(); });
}

std::string Pusher::failure() const {
  const std::scoped_lock lock(mutex_);
  return everPushed_ ? "" : trouble_;
}

void Pusher::enqueue(GstPad* pad, GstBuffer* buffer) {
  constexpr std::int64_t kMaxBacklogNs = 2 * GST_SECOND;
  constexpr std::size_t kMaxFrames = 240;
  SampleRef frame(
      gst_sample_new(buffer, CapsRef(gst_pad_get_current_caps(pad)).get(), nullptr, nullptr));
  const std::scoped_lock lock(mutex_);
  if (frames_.size() > kMaxFrames ||
      (frames_.size() > 1 &&
       decodingTimeOf(frame) - decodingTimeOf(frames_.front()) > kMaxBacklogNs)) {
    for (const SampleRef& old : std::exchange(frames_, {}))
      traceOf(gst_sample_get_buffer(old.get())).count(StreamTelemetry::Counter::PreviewDiscarded);
    skipping_ = true;
  }
  skipping_ = skipping_ && !isKeyframe(frame);
  if (!skipping_) frames_.push_back(std::move(frame));
  changed_.notify_all();
}

SampleRef Pusher::awaitFrame(const std::stop_token& stop, bool key) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !frames_.empty(); })) {
    SampleRef frame = std::move(frames_.front());
    frames_.pop_front();
    changed_.notify_all();
    if (!key || isKeyframe(frame)) return frame;
  }
  return nullptr;
}

void Pusher::work(const std::stop_token& stop) {
  prepareNetworkThread("vdt-push");
  for (Retry retry; retry.await(stop);) {
    try {
      pushUntilBroken(stop);
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      const std::string trouble = concat("cannot push to ", name_, ": ", error.what());
      std::unique_lock lock(mutex_);
      const bool isNew = std::exchange(trouble_, trouble).empty();
      lock.unlock();
      if (isNew && notify_) notify_(trouble + ". Trying again.");
    }
  }
}

void Pusher::pushUntilBroken(const std::stop_token& stop) {
  std::unique_ptr<StreamWriter> writer;
  while (const SampleRef sample = awaitFrame(stop, !writer)) {
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    std::vector<std::uint8_t> bytes(gst_buffer_get_size(buffer));
    gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
    const EncodedFrame frame{bytes, static_cast<std::int64_t>(GST_BUFFER_PTS(buffer)),
                             decodingTimeOf(sample), isKeyframe(sample)};
    if (!writer) {
      const GstStructure* format = gst_caps_get_structure(gst_sample_get_caps(sample.get()), 0);
      Size size;
      gst_structure_get(format, "width", G_TYPE_INT, &size.width, "height", G_TYPE_INT,
                        &size.height, nullptr);
      const std::string_view kind = gst_structure_get_name(format);
      const auto* name = std::ranges::find(kCodecNames, kind.substr(kind.find('-') + 1));
      const auto codec = static_cast<Codec>(name - kCodecNames.begin());
      writer = libav_.openStream(url_, codec, size, frame, stop);
      std::unique_lock lock(mutex_);
      everPushed_ = true;
      const bool isBack = !std::exchange(trouble_, "").empty();
      lock.unlock();
      if (isBack && notify_) notify_("pushing to " + name_ + " again");
    }
    writer->write(frame);
    traceOf(buffer).pass(StreamTelemetry::Point::Swap);
  }
}

}  // namespace vidette
