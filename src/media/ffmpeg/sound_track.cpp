#include "media/ffmpeg/sound_track.hpp"

#include <cstring>
#include <utility>

#include "media/ffmpeg/decoder.hpp"
#include "media/ffmpeg/track_packets.hpp"
#include "media/frame_clock.hpp"

namespace vidette::libav {
namespace {

std::uint64_t speakersOf(const AVChannelLayout& layout) {
  return layout.order == AV_CHANNEL_ORDER_NATIVE ? layout.u.mask : 0;
}

SoundPiece interleaved(const AVFrame& frame) {
  const auto format = static_cast<AVSampleFormat>(frame.format);
  const int channels = frame.ch_layout.nb_channels;
  const auto size = static_cast<std::size_t>(av_get_bytes_per_sample(format));
  SoundPiece piece{
      .format = {av_get_sample_fmt_name(av_get_packed_sample_fmt(format)), "", frame.sample_rate,
                 channels, speakersOf(frame.ch_layout)},
      .bytes = std::string(size * channels * frame.nb_samples, '\0'),
      .durationNs = av_rescale_q(frame.nb_samples, {1, frame.sample_rate}, kNanoseconds)};
  char* out = piece.bytes.data();
  if (av_sample_fmt_is_planar(format) == 0) {
    std::memcpy(out, frame.extended_data[0], piece.bytes.size());
    return piece;
  }
  for (int sample = 0; sample < frame.nb_samples; ++sample) {
    for (int channel = 0; channel < channels; ++channel, out += size)
      std::memcpy(out, frame.extended_data[channel] + sample * size, size);
  }
  return piece;
}

std::int64_t usualPacketNs(const AVCodecParameters& parameters) {
  constexpr std::int64_t kUsualNs = 20'000'000;
  if (parameters.frame_size <= 0 || parameters.sample_rate <= 0) return kUsualNs;
  return std::max<std::int64_t>(
      av_rescale_q(parameters.frame_size, {1, parameters.sample_rate}, kNanoseconds), 1);
}

class SoundTrack final : public TrackReader<SoundPiece> {
 public:
  SoundTrack(std::unique_ptr<InputFile> file, MediaRequest request, bool asStored)
      : request_(std::move(request)),
        file_(std::move(file)),
        stream_(*soundTrackOf(*file_)),
        packetNs_(usualPacketNs(*stream_.codecpar)),
        damage_(packetNs_),
        packets_(*file_, stream_, packetNs_, damage_) {
    if (!asStored) decoder_ = std::make_unique<TrackDecoder>(stream_, 1);
  }

  std::optional<SoundPiece> read() override {
    while (std::optional<SoundPiece> piece = decoder_ ? decode() : copy()) {
      if (piece->timeNs + piece->durationNs > wantedNs_) return piece;
    }
    const std::string text = damage_.describeSound();
    if (std::exchange(reports_, false) && !text.empty()) request_.notify(text);
    return std::nullopt;
  }

  void seek(std::int64_t timeNs) override {
    constexpr std::int64_t kRunUpNs = 200'000'000;  // A decoder needs the packets before.
    if (!packets_.seek(std::max<std::int64_t>(timeNs - kRunUpNs, 0))) fail("seeking in it failed");
    if (decoder_) decoder_->flush();
    wantedNs_ = timeNs;
    clock_ = {};
    nextNs_.reset();
    reports_ = false;
  }

  std::optional<std::int64_t> endNs() const override { return packets_.endNs(); }

 private:
  std::optional<SoundPiece> decode() {
    for (;;) {
      const Frame frame = decoder_->receive();
      if (decoder_->failures() > failures_) damage_.lose(decoder_->failures() - failures_);
      failures_ = decoder_->failures();
      if (frame && frame->sample_rate > 0)
        return placed(interleaved(*frame), frame->best_effort_timestamp);
      if (decoder_->ended()) return std::nullopt;
      if (!frame) decoder_->send(packets_.read().get());
    }
  }

  std::optional<SoundPiece> copy() {
    Packet packet = packets_.read();
    // What lies before the start only primes a decoder.
    while (packet && packets_.timeOf(packet->pts).value_or(0) < 0 && !nextNs_)
      packet = packets_.read();
    if (!packet) return std::nullopt;
    const std::int64_t stated = inNanoseconds(packet->duration, stream_.time_base).value_or(0);
    return placed(
        {.format = storedFormatOf(stream_),
         .bytes = {packet->data, packet->data + packet->size},
         .durationNs = stream_.codecpar->frame_size > 0 || stated <= 0 ? packetNs_ : stated},
        packet->pts);
  }

  SoundPiece placed(SoundPiece piece, std::int64_t pts) {
    constexpr std::int64_t kRoundingNs = 40'000'000;  // Containers round times; samples do not.
    piece.timeNs = clock_.place(packets_.timeOf(pts), piece.durationNs);
    if (nextNs_ && std::abs(piece.timeNs - *nextNs_) < kRoundingNs) piece.timeNs = *nextNs_;
    nextNs_ = piece.timeNs + piece.durationNs;
    damage_.addFrame(piece.timeNs, piece.durationNs, false);
    return piece;
  }

  MediaRequest request_;
  std::unique_ptr<InputFile> file_;
  AVStream& stream_;
  std::int64_t packetNs_;
  Damage damage_;
  TrackPackets packets_;
  std::unique_ptr<TrackDecoder> decoder_;
  FrameClock clock_;
  std::optional<std::int64_t> nextNs_;
  std::int64_t wantedNs_ = 0;
  unsigned failures_ = 0;
  bool reports_ = true;
};

}  // namespace

AVStream* soundTrackOf(const InputFile& file) {
  AVStream* first = nullptr;
  for (AVStream* stream : file.streams()) {
    const AVCodecParameters& parameters = *stream->codecpar;
    if (parameters.codec_type != AVMEDIA_TYPE_AUDIO) continue;
    if (avcodec_find_decoder(parameters.codec_id) != nullptr) return stream;
    if (first == nullptr) first = stream;
  }
  return first;
}

SoundFormat storedFormatOf(const AVStream& stream) {
  const AVCodecParameters& parameters = *stream.codecpar;
  return {codecNameOf(parameters),
          {parameters.extradata, parameters.extradata + parameters.extradata_size},
          parameters.sample_rate,
          parameters.ch_layout.nb_channels,
          speakersOf(parameters.ch_layout)};
}

std::unique_ptr<TrackReader<SoundPiece>> openSoundTrack(std::unique_ptr<InputFile> file,
                                                        const MediaRequest& request,
                                                        bool asStored) {
  return std::make_unique<SoundTrack>(std::move(file), request, asStored);
}

}  // namespace vidette::libav
