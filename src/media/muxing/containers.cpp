extern "C" {
#include <libavformat/avformat.h>
}

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "core/timeline.hpp"
#include "media/muxing/support.hpp"

namespace vidette::libav {
namespace {

constexpr int kIoBytes = 32768;

void freeIo(AVIOContext* io) {
  av_freep(static_cast<void*>(&io->buffer));
  avio_context_free(&io);
}

using Io = Owned<AVIOContext, freeIo>;

/// Neither RTP nor Matroska says when a frame is decoded, and muxers insist on it. The times at
/// which frames are shown will do, sorted and a few frames late.
class DecodeOrder {
 public:
  void stamp(AVPacket& packet) {
    constexpr std::int64_t kDepth = 4;
    if (coming_.empty()) {
      for (std::int64_t i = 1; i <= kDepth; ++i)
        coming_.insert(packet.pts - i * kDecodeLeadNs / kMillisecondNs / kDepth);
    }
    coming_.insert(packet.pts);
    packet.dts = last_ = std::max(coming_.extract(coming_.begin()).value(), last_ + 1);
    packet.pts = std::max(packet.pts, packet.dts);
    packet.duration = std::max<std::int64_t>(*coming_.begin() - packet.dts, 1);
  }

  /// The median of those between the coming frames.
  std::int64_t usualStepMs() const {
    std::vector<std::int64_t> steps(coming_.size());
    std::adjacent_difference(coming_.begin(), coming_.end(), steps.begin());
    std::sort(steps.begin() + 1, steps.end());
    return std::max<std::int64_t>(steps[steps.size() / 2], 1);
  }

 private:
  std::multiset<std::int64_t> coming_;
  std::int64_t last_ = INT64_MIN;
};

class PacketMuxer final : public Muxer {
 public:
  explicit PacketMuxer(MuxerSetup setup) : setup_(std::move(setup)) {
    const bool matroska = setup_.container == Container::Matroska;
    const bool fragmented = setup_.container == Container::FragmentedMp4;
    AVFormatContext* context = nullptr;
    check(avformat_alloc_output_context2(&context, nullptr, matroska ? "matroska" : "mp4", nullptr),
          "cannot start a file");
    context_.reset(context);
    io_.reset(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kIoBytes)), kIoBytes, 1, this,
                                 nullptr, onWrite<>, fragmented ? nullptr : onSeek));
    context->pb = io_.get();
    context->flush_packets = 0;
    context->flags |= AVFMT_FLAG_BITEXACT;  // No random ids: a clip is made twice.
    for (const TrackFormat* track : {&setup_.format.video, &setup_.format.sound}) {
      if (track->codec.empty()) continue;
      AVStream& stream = *avformat_new_stream(context, nullptr);
      describe(*track, *stream.codecpar);
      stream.time_base = {1, track->rate > 0 ? track->rate : 90000};
      // Apple's players refuse the default.
      if (!matroska && track->codec == "h265")
        stream.codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
    }
    for (const auto& [key, value] : setup_.tags)
      av_dict_set(&context->metadata, key.c_str(), value.c_str(), 0);
    Options options{};
    // For a trailer it would remember every fragment, for as long as someone watches.
    if (fragmented)
      options.set("movflags", "frag_custom+empty_moov+default_base_moof+skip_trailer");
    settle(avformat_write_header(context, &options.entries));
    flushBytes();
  }

  void write(const MediaPacket& given) override {
    if (given.sound && setup_.format.sound.codec.empty()) return;
    const Packet packet = packetWith(*given.bytes, given.key || given.sound);
    packet->pts = (given.utcNs - setup_.originNs) / kMillisecondNs;
    packet->stream_index = given.sound && !setup_.format.video.codec.empty() ? 1 : 0;
    if (given.sound) {
      packet->dts = packet->pts = lastSoundMs_ = std::max(packet->pts, lastSoundMs_ + 1);
    } else if (packet->pts < 0) {
      return;  // It refers to frames before the first.
    } else {
      order_.stamp(*packet);
      // A file ends where a frame's time and duration reach, and this frame is shown after any gap
      // that its decoding time has yet to cross.
      if (setup_.container != Container::FragmentedMp4)
        packet->duration = std::min(packet->duration, 2 * order_.usualStepMs());
    }
    av_packet_rescale_ts(packet.get(), kMilliseconds,
                         context_->streams[packet->stream_index]->time_base);
    settle(av_write_frame(context_.get(), packet.get()));
  }

  void flush() override {
    settle(av_write_frame(context_.get(), nullptr));
    flushBytes();
  }

  void finish() override {
    settle(av_write_trailer(context_.get()));
    flushBytes();
  }

 private:
  /// The bytes are const since FFmpeg 7.
  template <typename Byte = std::conditional_t<LIBAVFORMAT_VERSION_MAJOR >= 61, const std::uint8_t,
                                               std::uint8_t>>
  static int onWrite(void* data, Byte* bytes, int size) {
    auto& self = *static_cast<PacketMuxer*>(data);
    try {
      self.setup_.write(std::exchange(self.offset_, self.offset_ + size),
                        {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
      return size;
    } catch (...) {
      self.failure_ = std::current_exception();
      return AVERROR(EIO);
    }
  }

  static std::int64_t onSeek(void* data, std::int64_t offset, int whence) {
    return whence == SEEK_SET ? static_cast<PacketMuxer*>(data)->offset_ = offset : -1;
  }

  void flushBytes() {
    avio_flush(io_.get());
    settle(io_->error);
  }

  void settle(int status) const {
    if (failure_) std::rethrow_exception(failure_);
    check(status, "cannot store the stream");
  }

  MuxerSetup setup_;
  std::int64_t offset_ = 0;
  std::exception_ptr failure_;
  DecodeOrder order_;
  std::int64_t lastSoundMs_ = -1;
  Io io_;
  Owned<AVFormatContext, avformat_free_context> context_;
};

class MatroskaDemuxer final : public Demuxer {
 public:
  explicit MatroskaDemuxer(int descriptor)
      : descriptor_(descriptor),
        io_(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kIoBytes)), kIoBytes, 0, this,
                               onRead, nullptr, onSeek)) {
    AVFormatContext* context = avformat_alloc_context();
    context->pb = io_.get();
    context->flags |= AVFMT_FLAG_NOPARSE | AVFMT_FLAG_NOFILLIN;
    check(avformat_open_input(&context, nullptr, av_find_input_format("matroska"), nullptr),
          "it is not Matroska");
    context_.reset(context);
    if (context->nb_streams == 0 || context->streams[0]->codecpar->codec_type != AVMEDIA_TYPE_VIDEO)
      fail("it does not start with video");
    format_ = std::make_shared<StreamFormat>(
        trackOf(*context->streams[0]->codecpar),
        context->nb_streams > 1 ? trackOf(*context->streams[1]->codecpar) : TrackFormat{});
  }

  std::string tag(const char* name) const override {
    const AVDictionaryEntry* entry = av_dict_get(context_->metadata, name, nullptr, 0);
    return entry != nullptr ? entry->value : "";
  }

  std::optional<std::int64_t> durationNs() const override {
    if (context_->duration <= 0) return std::nullopt;
    return av_rescale_q(context_->duration, {1, AV_TIME_BASE}, kNanoseconds);
  }

  void skipTo(std::int64_t timeNs) override {
    if (timeNs > 0 && durationNs())
      av_seek_frame(context_.get(), 0,
                    av_rescale_q(timeNs, kNanoseconds, context_->streams[0]->time_base),
                    AVSEEK_FLAG_BACKWARD);
  }

  std::optional<MediaPacket> next() override {
    for (const Packet packet(av_packet_alloc()); av_read_frame(context_.get(), packet.get()) == 0;
         av_packet_unref(packet.get())) {
      const int index = packet->stream_index;
      if (index > 1 || packet->pts == AV_NOPTS_VALUE) continue;
      return MediaPacket{
          format_, bytesOf(*packet), index == 1,
          index == 0 && (packet->flags & AV_PKT_FLAG_KEY) != 0,
          av_rescale_q(packet->pts, context_->streams[index]->time_base, kNanoseconds)};
    }
    return std::nullopt;
  }

 private:
  static int onRead(void* data, std::uint8_t* bytes, int size) {
    auto& self = *static_cast<MatroskaDemuxer*>(data);
    const ssize_t count = pread(self.descriptor_, bytes, size, self.offset_);
    if (count <= 0) return count == 0 ? AVERROR_EOF : AVERROR(errno);
    self.offset_ += count;
    return static_cast<int>(count);
  }

  static std::int64_t onSeek(void* data, std::int64_t offset, int whence) {
    auto& self = *static_cast<MatroskaDemuxer*>(data);
    if (whence == SEEK_SET) return self.offset_ = offset;
    struct stat facts{};
    return whence == AVSEEK_SIZE && fstat(self.descriptor_, &facts) == 0 ? facts.st_size : -1;
  }

  int descriptor_;
  std::int64_t offset_ = 0;
  Io io_;
  Owned<AVFormatContext, freeThrough<AVFormatContext, avformat_close_input>> context_;
  std::shared_ptr<const StreamFormat> format_;
};

}  // namespace

std::unique_ptr<Muxer> makeMuxer(MuxerSetup setup) {
  return std::make_unique<PacketMuxer>(std::move(setup));
}

std::unique_ptr<Demuxer> makeDemuxer(int descriptor) {
  return std::make_unique<MatroskaDemuxer>(descriptor);
}

}  // namespace vidette::libav
