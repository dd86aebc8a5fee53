#include "gst/libav/encoder.hpp"

#include <gst/video/gstvideoencoder.h>

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "media/ffmpeg/hardware.hpp"
#include "media/muxing/support.hpp"

namespace vidette::libav {
namespace {

const AVCodec* encoderFor(const EncoderSettings& settings) {
  if (!settings.hardware.empty()) {
    const AVCodec* found = avcodec_find_encoder_by_name(settings.hardware.c_str());
    if (found == nullptr) fail("this FFmpeg has no ", settings.hardware);
    return found;
  }
  const Codec codec = settings.codec;
  constexpr std::array<std::array<const char*, 2>, 3> kEncoders{
      {{"libx264", "libopenh264"}, {"libx265", "libkvazaar"}, {"libsvtav1", "libaom-av1"}}};
  for (const char* name : kEncoders.at(static_cast<std::size_t>(codec))) {
    if (const AVCodec* found = avcodec_find_encoder_by_name(name)) return found;
  }
  fail("this FFmpeg has no encoder for ", kCodecNames.at(static_cast<std::size_t>(codec)));
}

/// One run of an encoder. Its frames are numbered, and GStreamer keeps their times.
class Run {
 public:
  Run(GstVideoEncoder* element, const EncoderSettings& settings, const GstVideoInfo& info)
      : element_(element), info_(info), context_(avcodec_alloc_context3(encoderFor(settings))) {
    AVCodecContext& context = *context_;
    context.width = info.width;
    context.height = info.height;
    context.pix_fmt = pixelFormat();
    context.sample_aspect_ratio = {info.par_n, info.par_d};
    constexpr int kMaxRate = 240;
    const bool hasRate = info.fps_n > 0 && info.fps_n / info.fps_d < kMaxRate;
    context.framerate = hasRate ? AVRational{info.fps_n, info.fps_d} : AVRational{30, 1};
    context.time_base = av_inv_q(context.framerate);
    context.gop_size = static_cast<int>(settings.keyInterval);
    context.bit_rate = std::int64_t{1000} * settings.bitrate;
    context.thread_count = static_cast<int>(settings.threads);
    if (settings.signalsColor) signalColor(info.colorimetry);
    Options options{};
    if (!settings.hardware.empty()) {
      tuneHardware(settings, options);
    } else if (settings.codec == Codec::H264) {
      tuneH264(settings, options);
    } else if (settings.codec == Codec::H265) {
      tuneH265(settings, options);
    } else {
      tuneAv1(settings, options);
    }
    check(avcodec_open2(context_.get(), nullptr, &options.entries),
          concat("cannot encode ", info.width, "x", info.height, " with ", context.codec->name)
              .c_str());

    // Frames that are reordered are decoded up to two places early.
    const GstClockTime step =
        gst_util_uint64_scale_int(GST_SECOND, context.framerate.den, context.framerate.num);
    if (context.max_b_frames > 0) earlyBy_ = {2 * step, step};
  }

  /// Null drains the encoder.
  GstFlowReturn encode(GstVideoCodecFrame* input) {
    Frame frame(input != nullptr ? av_frame_alloc() : nullptr);
    GstVideoFrame pixels{};
    if (input != nullptr) {
      if (!gst_video_frame_map(&pixels, &info_, input->input_buffer, GST_MAP_READ))
        fail("cannot read a frame");
      describe(pixels, *input, *frame);
    }
    // A frame that owns no buffer is copied.
    int status = frame && context_->hw_frames_ctx != nullptr ? upload(frame) : 0;
    if (status >= 0) status = avcodec_send_frame(context_.get(), frame.get());
    if (input != nullptr) gst_video_frame_unmap(&pixels);
    check(status, "cannot encode a frame");

    GstFlowReturn flow = GST_FLOW_OK;
    const Packet packet(av_packet_alloc());
    while (flow == GST_FLOW_OK && avcodec_receive_packet(context_.get(), packet.get()) == 0)
      flow = finish(*packet);
    return flow;
  }

 private:
  AVPixelFormat pixelFormat() const {
    return info_.finfo->format == GST_VIDEO_FORMAT_NV12 ? AV_PIX_FMT_NV12 : AV_PIX_FMT_YUV420P;
  }

  void tuneHardware(const EncoderSettings& settings, Options& options) {
    const std::string kind = settings.hardware.substr(settings.hardware.find('_') + 1);
    const bool av1 = settings.codec == Codec::Av1;
    context_->max_b_frames = av1 ? 0 : static_cast<int>(settings.bFrames);
    if (kind == "nvenc") {
      options.set("forced-idr", "1");
      if (settings.bitrate == 0) options.set("cq", std::to_string(nvencQualityFor(settings.codec)));
      if (settings.lowDelay) options.set("delay", "0");
      return;  // It takes frames from the host itself.
    }
    const int quantizer = quantizerFor(settings.codec);
    if (settings.bitrate == 0 && kind == "vaapi") context_->global_quality = quantizer;
    if (settings.bitrate == 0 && kind == "vulkan") options.set("qp", std::to_string(quantizer));
    if (settings.lowDelay) options.set("async_depth", "1");

    AVBufferRef* device = deviceOfKind(kind);
    if (device == nullptr) fail("there is no ", kind, " device to encode on");
    context_->hw_frames_ctx = av_hwframe_ctx_alloc(device);
    if (context_->hw_frames_ctx == nullptr) throw std::bad_alloc();
    auto& frames = *reinterpret_cast<AVHWFramesContext*>(context_->hw_frames_ctx->data);
    frames.format = context_->pix_fmt = kind == "vaapi" ? AV_PIX_FMT_VAAPI : AV_PIX_FMT_VULKAN;
    frames.sw_format = pixelFormat();
    frames.width = info_.width;
    frames.height = info_.height;
    check(av_hwframe_ctx_init(context_->hw_frames_ctx),
          "its device cannot allocate frames of this size and format");
  }

  int upload(Frame& frame) {
    Frame onDevice(av_frame_alloc());
    int status = av_hwframe_get_buffer(context_->hw_frames_ctx, onDevice.get(), 0);
    if (status >= 0) status = av_hwframe_transfer_data(onDevice.get(), frame.get(), 0);
    if (status >= 0) status = av_frame_copy_props(onDevice.get(), frame.get());
    frame = std::move(onDevice);
    return status;
  }

  void signalColor(const GstVideoColorimetry& color) {
    context_->colorspace = static_cast<AVColorSpace>(gst_video_color_matrix_to_iso(color.matrix));
    context_->color_primaries =
        static_cast<AVColorPrimaries>(gst_video_color_primaries_to_iso(color.primaries));
    context_->color_trc = static_cast<AVColorTransferCharacteristic>(
        gst_video_transfer_function_to_iso(color.transfer));
    context_->color_range =
        color.range == GST_VIDEO_COLOR_RANGE_0_255 ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  }

  void tuneH264(const EncoderSettings& settings, Options& options) {
    context_->max_b_frames = static_cast<int>(settings.bFrames);
    options.set("preset", "veryfast");
    options.set("forced-idr", "1");
    if (settings.lowDelay) options.set("tune", "zerolatency");
    if (settings.bitrate == 0) options.set("crf", "21");
    options.set("x264-params", "log=-1");
  }

  void tuneH265(const EncoderSettings& settings, Options& options) {
    constexpr int kUsualBlock = 64;
    context_->max_b_frames = static_cast<int>(settings.bFrames);
    options.set("preset", "superfast");
    options.set("forced-idr", "1");
    if (settings.lowDelay) options.set("tune", "zerolatency");
    if (settings.bitrate == 0) options.set("crf", "23");
    options.set("x265-params",
                concat("log-level=none:repeat-headers=1:open-gop=0:info=0",
                       settings.threads > 0 ? concat(":pools=", settings.threads) : "",
                       std::min(info_.width, info_.height) < kUsualBlock ? ":ctu=16" : ""));
  }

  void tuneAv1(const EncoderSettings& settings, Options& options) {
    context_->max_b_frames = 0;
    options.set("preset", "10");
    options.set("usage", "realtime");  // These two are libaom's.
    options.set("cpu-used", "8");
    if (settings.bitrate == 0) options.set("crf", "30");
    if (settings.lowDelay)
      options.set("svtav1-params", settings.bitrate > 0 ? "pred-struct=1:rc=2" : "pred-struct=1");
  }

  void describe(const GstVideoFrame& pixels, const GstVideoCodecFrame& input, AVFrame& frame) {
    frame.format = pixelFormat();
    frame.width = info_.width;
    frame.height = info_.height;
    for (unsigned plane = 0; plane < GST_VIDEO_INFO_N_PLANES(&info_); ++plane) {
      frame.data[plane] = static_cast<std::uint8_t*>(pixels.data[plane]);
      frame.linesize[plane] = pixels.info.stride[plane];
    }
    frame.pts = input.system_frame_number;
    if (GST_VIDEO_CODEC_FRAME_IS_FORCE_KEYFRAME(&input)) frame.pict_type = AV_PICTURE_TYPE_I;
    for (const GstClockTime early : std::exchange(earlyBy_, {}))
      times_.push_back(input.pts - early);
    times_.push_back(input.pts);
  }

  GstFlowReturn finish(const AVPacket& packet) {
    GstVideoCodecFrame* frame = gst_video_encoder_get_frame(element_, static_cast<int>(packet.pts));
    if (frame == nullptr || times_.empty()) fail("the encoder gave a frame that it was not given");
    frame->output_buffer = gst_buffer_new_memdup(packet.data, packet.size);
    frame->dts = times_.front();
    times_.pop_front();
    if ((packet.flags & AV_PKT_FLAG_KEY) != 0) GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(frame);
    return gst_video_encoder_finish_frame(element_, frame);
  }

  GstVideoEncoder* element_;
  GstVideoInfo info_;
  Owned<AVCodecContext, freeThrough<AVCodecContext, avcodec_free_context>> context_;
  std::vector<GstClockTime> earlyBy_;
  std::deque<GstClockTime> times_;
};

struct State {
  EncoderSettings settings{};
  GstVideoInfo info{};
  std::optional<Run> run{};

  static State& of(GstVideoEncoder* element) {
    return *static_cast<State*>(g_object_get_data(G_OBJECT(element), "vidette-state"));
  }
};

GstFlowReturn encode(GstVideoEncoder* element, GstVideoCodecFrame* frame) {
  const Owned<GstVideoCodecFrame, gst_video_codec_frame_unref> owned(frame);
  State& state = State::of(element);
  try {
    if (frame != nullptr && !state.run) state.run.emplace(element, state.settings, state.info);
    const GstFlowReturn flow = state.run ? state.run->encode(frame) : GST_FLOW_OK;
    if (frame == nullptr) state.run.reset();
    return flow;
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(element, STREAM, ENCODE, ("%s", error.what()), (nullptr));
    return GST_FLOW_ERROR;
  }
}

gboolean setFormat(GstVideoEncoder* element, GstVideoCodecState* input) {
  encode(element, nullptr);
  State& state = State::of(element);
  state.info = input->info;
  constexpr std::array kCaps{"video/x-h264,stream-format=byte-stream,alignment=au",
                             "video/x-h265,stream-format=byte-stream,alignment=au",
                             "video/x-av1,stream-format=obu-stream,alignment=tu"};
  GstCaps* caps = gst_caps_from_string(kCaps.at(static_cast<std::size_t>(state.settings.codec)));
  gst_video_codec_state_unref(gst_video_encoder_set_output_state(element, caps, input));
  return TRUE;
}

void initEncoderClass(void* klass, void* /*data*/) {
  auto* element = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element, "FFmpeg encoder", "Codec/Encoder/Video",
                                        "Part of vdtencode", "The Vidette authors");
  for (const auto& [name, direction, text] :
       {std::tuple("sink", GST_PAD_SINK, "video/x-raw,format={I420,NV12}"),
        {"src", GST_PAD_SRC, "video/x-h264; video/x-h265; video/x-av1"}}) {
    const Owned<GstCaps, gst_caps_unref> caps(gst_caps_from_string(text));
    GST_MINI_OBJECT_FLAG_SET(caps.get(), GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    gst_element_class_add_pad_template(
        element, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
  }
  auto* encoder = GST_VIDEO_ENCODER_CLASS(klass);
  encoder->set_format = setFormat;
  encoder->handle_frame = encode;
  encoder->finish = [](GstVideoEncoder* own) { return encode(own, nullptr); };
  encoder->flush = encoder->stop = [](GstVideoEncoder* own) -> gboolean {
    State::of(own).run.reset();
    return TRUE;
  };
}

GstElement* makeEncoder(const EncoderSettings& settings) {
  static const GType kType = g_type_register_static_simple(
      GST_TYPE_VIDEO_ENCODER, "VdtAvEncoder", sizeof(GstVideoEncoderClass), initEncoderClass,
      sizeof(GstVideoEncoder), nullptr, G_TYPE_FLAG_NONE);
  encoderFor(settings);
  av_log_set_level(AV_LOG_QUIET);
  // SVT-AV1 has no other switch for its banner.
  if (settings.codec == Codec::Av1) g_setenv("SVT_LOG", "1", FALSE);
  auto* element = GST_VIDEO_ENCODER(g_object_new(kType, nullptr));
  g_object_set_data_full(G_OBJECT(element), "vidette-state", new State{settings},
                         [](void* state) { delete static_cast<State*>(state); });
  // Leaves room for times before the first frame's.
  if (settings.bFrames > 0) gst_video_encoder_set_min_pts(element, 3600 * GST_SECOND);
  return GST_ELEMENT(element);
}

}  // namespace
}  // namespace vidette::libav

GstElement* vidette_libav_encoder_v1(const vidette::EncoderSettings* settings) {
  return vidette::libav::makeEncoder(*settings);
}
