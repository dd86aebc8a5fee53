#include "vidette/rtsp_server.hpp"

#include <gst/video/video.h>

#include <cstring>
#include <list>
#include <map>
#include <set>

#include "gst/elements/elements.hpp"
#include "gst/encoding/annotated_file.hpp"
#include "gst/encoding/upright_pixels.hpp"
#include "gst/support/initialize.hpp"
#include "gst/support/video_frame.hpp"
#include "media/parts.hpp"
#include "preprocess/rgb_copy.hpp"
#include "rtsp/media_server.hpp"
#include "rtsp/pusher.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/retry.hpp"
#include "util/text_file.hpp"
#include "util/threads.hpp"

namespace vidette {
namespace {

/// A copy in H.264, which is kept in the cache.
std::string streamableCopyOf(const std::filesystem::path& file, const Notify& notify) {
  const std::string copy = cacheFolder() / "streams" / (keyOfFile(file, "") + ".mp4");
  if (std::filesystem::exists(copy)) return copy;
  if (notify) notify(concat("converting ", file.string(), " to H.264 (once)"));
  const ElementRef pipeline = hold(gst_pipeline_new(nullptr));
  GstElement* source = addElement(pipeline.get(), sourceType(), {{"location", file}});
  GstElement* upright = addElement(pipeline.get(), "identity");
  linkUpright(pipeline.get(), source, upright);
  AnnotatedFile written(pipeline.get(), upright, copy, {{"bitrate", "0"}});
  if (const std::string error = playToEnd(pipeline.get()); !error.empty())
    fail("cannot convert ", file.string(), ": ", error);
  written.commit();
  return copy;
}

void loop(const std::stop_token& stop, const std::string& file, const std::string& url,
          std::promise<void> playing) {
  prepareNetworkThread("vdt-serve");
  bool started = false;
  for (Retry retry; retry.await(stop);) {
    try {
      libavPart().loopFile(file, url, stop, [&] {
        if (!std::exchange(started, true)) playing.set_value();
      });
    } catch (const std::exception&) {
      if (!started) return playing.set_exception(std::current_exception());
    }
  }
}

}  // namespace

/// Takes an application's pictures.
class PictureStream {
 public:
  PictureStream(const std::string& url, const Notify& notify)
      : pipeline_(hold(gst_pipeline_new(nullptr))),
        source_(addElement(pipeline_.get(), "appsrc",
                           {{"format", "time"},
                            {"is-live", "true"},
                            {"do-timestamp", "true"},
                            {"max-buffers", "2"},
                            {"max-bytes", "0"},
                            {"leaky-type", "downstream"}})),
        pusher_(pipeline_.get(), source_, url, {{"bitrate", "0"}}, notify),
        stopping_(pipeline_.get()) {
    gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING);
  }

  void push(const Picture& picture) {
    if (const MessageRef error{
            gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), GST_MESSAGE_ERROR)})
      fail("cannot encode the picture: ", textOf(error.get()));
    constexpr std::array kFormats{GST_VIDEO_FORMAT_RGB, GST_VIDEO_FORMAT_BGR, GST_VIDEO_FORMAT_RGBx,
                                  GST_VIDEO_FORMAT_BGRx};
    GstVideoInfo info;
    const auto [width, height] = picture.size;
    gst_video_info_set_format(&info, kFormats.at(static_cast<std::size_t>(picture.format)), width,
                              height);
    const std::size_t rowBytes = std::size_t{1} * width * GST_VIDEO_INFO_COMP_PSTRIDE(&info, 0);
    const BufferRef buffer(gst_buffer_new_allocate(nullptr, info.size, nullptr));
    for (std::size_t row = 0; row < static_cast<std::size_t>(height); ++row)
      gst_buffer_fill(buffer.get(), row * info.stride[0],
                      picture.pixels + row * std::max(picture.stride, rowBytes), rowBytes);
    const SampleRef sample(gst_sample_new(
        buffer.get(), CapsRef(gst_video_info_to_caps(&info)).get(), nullptr, nullptr));
    GstFlowReturn flow = GST_FLOW_OK;
    g_signal_emit_by_name(source_, "push-sample", sample.get(), &flow);
  }

 private:
  ElementRef pipeline_;
  GstElement* source_;
  Pusher pusher_;
  StopAtEnd stopping_;
};

class RtspServer::Impl {
 public:
  Impl(const std::string& address, Notify given)
      : notify(std::move(given)), server(Endpoint::parse(address), notify) {}

  Notify notify;
  MediaServer server;
  std::mutex mutex;
  std::set<std::string> filePaths;
  std::list<std::jthread> loops;
  std::map<std::string, PictureStream> streams;
};

RtspServer::RtspServer(const std::string& address, std::function<void(const std::string&)> notify) {
  if (!Endpoint::parse(address).path.empty())
    fail<UsageError>("a server's address is [HOST:]PORT, without a path");
  impl_ = std::make_unique<Impl>(address, std::move(notify));
}

RtspServer::~RtspServer() = default;

std::string RtspServer::url(const std::string& path) const {
  return impl_->server.urlToPlay(path);
}

std::string RtspServer::serveFile(const std::string& file) {
  requireFile(file, "input");
  std::string played = file;
  if (!libavPart().canStream(file)) {
    initializeGStreamer();
    played = streamableCopyOf(file, impl_->notify);
  }
  const std::string stem = slugOf(std::filesystem::path(file).stem().string());
  std::string path = stem;
  std::promise<void> playing;
  std::future<void> started = playing.get_future();
  {
    const std::scoped_lock lock(impl_->mutex);
    for (int copy = 2; impl_->streams.contains(path) || !impl_->filePaths.insert(path).second;
         ++copy)
      path = concat(stem, "-", copy);
    impl_->loops.emplace_back(loop, played, impl_->server.urlToPublish(path), std::move(playing));
  }
  started.get();
  return url(path);
}

void RtspServer::push(const std::string& path, const Picture& picture) {
  viewOf(picture);
  initializeGStreamer();
  std::unique_lock lock(impl_->mutex);
  if (impl_->filePaths.contains(path)) fail<UsageError>("a file is served at ", path);
  PictureStream& stream =
      impl_->streams.try_emplace(path, impl_->server.urlToPublish(path), impl_->notify)
          .first->second;
  lock.unlock();
  stream.push(picture);
}

}  // namespace vidette
