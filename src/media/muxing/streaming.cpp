extern "C" {
#include <libavcodec/bsf.h>
#include <libavformat/avformat.h>
}

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "media/muxing/support.hpp"
#include "util/retry.hpp"

namespace vidette::libav {
namespace {

using Clock = std::chrono::steady_clock;
using Input = Owned<AVFormatContext, freeThrough<AVFormatContext, avformat_close_input>>;

/// A connection to a server. No call on it takes more than a few seconds.
class Output {
 public:
  Output(std::string url, std::stop_token stop) : url_(std::move(url)), stop_(std::move(stop)) {
    AVFormatContext* context = nullptr;
    check(
        avformat_alloc_output_context2(&context, nullptr, isRtsp() ? "rtsp" : "flv", url_.c_str()),
        "cannot make a stream");
    context_.reset(context);
    context->interrupt_callback = {[](void* data) -> int {
                                     const auto& self = *static_cast<Output*>(data);
                                     return self.stop_.stop_requested() ||
                                            Clock::now() > self.deadline_;
                                   },
                                   this};
    context->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;  // For AV1 over RTP.
    context->flush_packets = 1;
  }

  ~Output() {
    deadline_ = Clock::now() + std::chrono::milliseconds(500);
    if (connected_) av_write_trailer(context_.get());
    avio_closep(&context_->pb);
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  AVStream& addStream() { return *avformat_new_stream(context_.get(), nullptr); }

  void connect() {
    deadline_ = Clock::now() + kPatience;
    Options options{{"rtsp_transport", "tcp"},
                    {"timeout", "5000000"},
                    {"flvflags", "no_duration_filesize"},
                    {"pkt_size", "1400"}};
    if (!isRtsp())
      check(avio_open2(&context_->pb, url_.c_str(), AVIO_FLAG_WRITE, &context_->interrupt_callback,
                       nullptr),
            "cannot connect");
    check(avformat_write_header(context_.get(), &options.entries), "cannot connect");
    connected_ = true;
  }

  void write(AVPacket& packet, AVRational timeBase) {
    av_packet_rescale_ts(&packet, timeBase, context_->streams[packet.stream_index]->time_base);
    // Rounding can make two times equal, which muxers refuse.
    if (const auto last = lastDts_.find(packet.stream_index); last != lastDts_.end())
      packet.dts = std::max(packet.dts, last->second + 1);
    packet.pts = std::max(packet.pts, lastDts_[packet.stream_index] = packet.dts);
    deadline_ = Clock::now() + kPatience;
    check(av_write_frame(context_.get(), &packet), "the connection broke");
  }

 private:
  static constexpr std::chrono::seconds kPatience{5};

  bool isRtsp() const { return url_.starts_with("rtsp"); }

  std::string url_;
  std::stop_token stop_;
  Clock::time_point deadline_;
  bool connected_ = false;
  std::map<int, std::int64_t> lastDts_;
  Owned<AVFormatContext, avformat_free_context> context_;
};

Packet packetOf(const EncodedFrame& frame, std::int64_t startNs) {
  Packet packet = packetWith(
      {reinterpret_cast<const char*>(frame.bytes.data()), frame.bytes.size()}, frame.key);
  packet->pts = frame.ptsNs - startNs;
  packet->dts = frame.dtsNs - startNs;
  return packet;
}

/// Copies a keyframe's parameter sets into the description of its stream.
void describeBy(const EncodedFrame& keyframe, AVCodecParameters& parameters) {
  AVBSFContext* made = nullptr;
  check(av_bsf_alloc(av_bsf_get_by_name("extract_extradata"), &made), "cannot read a keyframe");
  const Owned<AVBSFContext, freeThrough<AVBSFContext, av_bsf_free>> filter(made);
  avcodec_parameters_copy(made->par_in, &parameters);
  const Packet packet = packetOf(keyframe, 0);
  check(av_bsf_init(made), "cannot read a keyframe");
  check(av_bsf_send_packet(made, packet.get()), "cannot read a keyframe");
  check(av_bsf_receive_packet(made, packet.get()), "cannot read a keyframe");
  std::size_t size = 0;
  const std::uint8_t* sets =
      av_packet_get_side_data(packet.get(), AV_PKT_DATA_NEW_EXTRADATA, &size);
  if (sets == nullptr) fail("a keyframe does not describe its stream");
  parameters.extradata =
      static_cast<std::uint8_t*>(av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE));
  parameters.extradata_size = static_cast<int>(size);
  std::memcpy(parameters.extradata, sets, size);
}

class VideoWriter final : public StreamWriter {
 public:
  VideoWriter(const std::string& url, Codec codec, Size size, const EncodedFrame& keyframe,
              std::stop_token stop)
      : output_(url, std::move(stop)), startNs_(keyframe.dtsNs) {
    AVCodecParameters& parameters = *output_.addStream().codecpar;
    parameters.codec_type = AVMEDIA_TYPE_VIDEO;
    parameters.codec_id = std::array{AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_AV1}.at(
        static_cast<std::size_t>(codec));
    parameters.width = size.width;
    parameters.height = size.height;
    describeBy(keyframe, parameters);
    output_.connect();
  }

  void write(const EncodedFrame& frame) override {
    output_.write(*packetOf(frame, startNs_), kNanoseconds);
  }

 private:
  Output output_;
  std::int64_t startNs_;
};

Input openFile(const std::string& file) {
  AVFormatContext* context = nullptr;
  Options options{{"protocol_whitelist", "file"}, {"fflags", "+genpts"}};
  check(avformat_open_input(&context, ("file:" + file).c_str(), nullptr, &options.entries),
        ("cannot read " + file).c_str());
  Input input(context);
  check(avformat_find_stream_info(context, nullptr), ("cannot read " + file).c_str());
  return input;
}

/// The best stream of a kind, if cameras send its codec. Else negative.
int streamableIn(AVFormatContext& input, AVMediaType kind) {
  constexpr std::array kCodecs{AV_CODEC_ID_H264, AV_CODEC_ID_HEVC,     AV_CODEC_ID_AAC,
                               AV_CODEC_ID_OPUS, AV_CODEC_ID_PCM_ALAW, AV_CODEC_ID_PCM_MULAW};
  const int index = av_find_best_stream(&input, kind, -1, -1, nullptr, 0);
  if (index < 0) return index;
  const AVCodecParameters& parameters = *input.streams[index]->codecpar;
  const bool lacksHeader = parameters.codec_id == AV_CODEC_ID_AAC && parameters.extradata_size == 0;
  const bool lacksTimes =
      kind == AVMEDIA_TYPE_VIDEO && input.streams[index]->start_time == AV_NOPTS_VALUE;
  return std::ranges::count(kCodecs, parameters.codec_id) > 0 && !lacksHeader && !lacksTimes ? index
                                                                                             : -1;
}

class FileLoop {
 public:
  FileLoop(std::string file, const std::string& url, const std::stop_token& stop)
      : file_(std::move(file)), stop_(stop), output_(url, stop) {
    const Input input = openFile(file_);
    for (const AVMediaType kind : {AVMEDIA_TYPE_VIDEO, AVMEDIA_TYPE_AUDIO}) {
      const int index = streamableIn(*input, kind);
      if (index < 0) continue;
      AVStream& stream = output_.addStream();
      avcodec_parameters_copy(stream.codecpar, input->streams[index]->codecpar);
      stream.codecpar->codec_tag = 0;
      places_[index] = stream.index;
    }
    output_.connect();
  }

  /// The video sets the length of a round. Sound beyond it is left out.
  void playOnce() {
    const Input input = openFile(file_);
    const Packet packet(av_packet_alloc());
    std::optional<std::int64_t> shiftNs;
    std::int64_t endNs = roundStartNs_;
    for (; av_read_frame(input.get(), packet.get()) == 0; av_packet_unref(packet.get())) {
      const auto place = places_.find(packet->stream_index);
      if (place == places_.end() || packet->pts == AV_NOPTS_VALUE) continue;
      av_packet_rescale_ts(packet.get(), input->streams[place->first]->time_base, kNanoseconds);
      const bool video = place->second == 0;
      if (!shiftNs && !video) continue;
      if (!shiftNs) shiftNs = roundStartNs_ - packet->pts;
      packet->pts += *shiftNs;
      packet->dts = packet->dts == AV_NOPTS_VALUE ? packet->pts - kNanoseconds.den / 2
                                                  : packet->dts + *shiftNs;
      if (!video && packet->pts > endNs + kNanoseconds.den) continue;
      if (video) {
        const std::int64_t usualNs = kNanoseconds.den / 30;
        endNs = std::max(endNs, packet->pts + (packet->duration > 0 ? packet->duration : usualNs));
        if (!awaitTime(packet->dts)) return;
      }
      packet->stream_index = place->second;
      output_.write(*packet, kNanoseconds);
    }
    if (endNs == roundStartNs_) fail(file_, " has no frame");
    roundStartNs_ = endNs;
  }

 private:
  bool awaitTime(std::int64_t timeNs) {
    const auto time = std::chrono::nanoseconds(timeNs);
    // After a stall, or over a gap in the file, it goes on from now.
    if (std::chrono::abs(zero_ + time - Clock::now()) > std::chrono::seconds(10) ||
        !std::exchange(begun_, true))
      zero_ = Clock::now() - time;
    return sleepUntil(stop_, zero_ + time);
  }

  std::string file_;
  std::stop_token stop_;
  Output output_;
  std::map<int, int> places_;
  std::int64_t roundStartNs_ = kNanoseconds.den;  ///< Leaves room for frames that decode early.
  Clock::time_point zero_;
  bool begun_ = false;
};

class Part final : public Libav {
 public:
  // Errors reach the user as exceptions, and the log would show passwords.
  Part() { av_log_set_level(AV_LOG_QUIET); }

  std::unique_ptr<StreamWriter> openStream(const std::string& url, Codec codec, Size size,
                                           const EncodedFrame& keyframe,
                                           std::stop_token stop) override {
    return std::make_unique<VideoWriter>(url, codec, size, keyframe, std::move(stop));
  }

  bool canStream(const std::string& file) override {
    return streamableIn(*openFile(file), AVMEDIA_TYPE_VIDEO) >= 0;
  }

  void loopFile(const std::string& file, const std::string& url, std::stop_token stop,
                const std::function<void()>& onStarted) override {
    FileLoop loop(file, url, stop);
    onStarted();
    while (!stop.stop_requested()) loop.playOnce();
  }

  std::unique_ptr<Muxer> makeMuxer(MuxerSetup setup) override {
    return libav::makeMuxer(std::move(setup));
  }

  std::unique_ptr<Demuxer> makeDemuxer(int descriptor) override {
    return libav::makeDemuxer(descriptor);
  }

  std::unique_ptr<Converter> makeVideoConverter(int longestSide) override {
    return libav::makeVideoConverter(longestSide);
  }

  std::unique_ptr<Converter> makeSoundConverter(int rate, int channels) override {
    return libav::makeSoundConverter(rate, channels);
  }
};

}  // namespace
}  // namespace vidette::libav

vidette::Libav* vidette_libav_v1() {
  static vidette::libav::Part part;
  return &part;
}
