#include <cstdint>  // FFmpeg's headers need its macros.

extern "C" {
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
}

#include "media/ffmpeg/frames.hpp"

namespace vidette::libav {
namespace {

class Bwdif final : public Deinterlacer {
 public:
  explicit Bwdif(const AVFrame& first) : graph_(avfilter_graph_alloc()) {
    graph_->nb_threads = 1;
    source_ = add("buffer", concat("video_size=", first.width, "x", first.height,
                                   ":pix_fmt=", first.format, ":time_base=1/25"));
    AVFilterContext* filter = add("bwdif", "mode=send_frame:deint=interlaced");
    sink_ = add("buffersink", "");
    check(avfilter_link(source_, 0, filter, 0), kFailure);
    check(avfilter_link(filter, 0, sink_, 0), kFailure);
    check(avfilter_graph_config(graph_.get(), nullptr), kFailure);
  }

  void send(AVFrame* frame) override {
    const Frame counted(frame != nullptr ? av_frame_clone(frame) : nullptr);
    if (counted) counted->pts = count_++;
    check(av_buffersrc_add_frame(source_, counted.get()), kFailure);
  }

  bool receive(AVFrame& frame) override { return av_buffersink_get_frame(sink_, &frame) >= 0; }

 private:
  static constexpr const char* kFailure = "deinterlacing failed";

  AVFilterContext* add(const char* name, const std::string& arguments) {
    AVFilterContext* filter = nullptr;
    check(avfilter_graph_create_filter(&filter, avfilter_get_by_name(name), name,
                                       arguments.empty() ? nullptr : arguments.c_str(), nullptr,
                                       graph_.get()),
          kFailure);
    return filter;
  }

  Owned<AVFilterGraph, freeThrough<AVFilterGraph, avfilter_graph_free>> graph_;
  AVFilterContext* source_ = nullptr;
  AVFilterContext* sink_ = nullptr;
  std::int64_t count_ = 0;
};

}  // namespace
}  // namespace vidette::libav

vidette::Deinterlacer* vidette_deinterlacer_v1(const AVFrame* first) {
  return new vidette::libav::Bwdif(*first);
}
