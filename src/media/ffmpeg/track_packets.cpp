#include "media/ffmpeg/track_packets.hpp"

#include <algorithm>

namespace vidette::libav {
namespace {

std::int64_t endOfIndexedBytes(const InputFile& file) {
  std::int64_t end = 0;
  for (AVStream* stream : file.streams()) {
    const int count = avformat_index_get_entries_count(stream);
    if (const AVIndexEntry* last = avformat_index_get_entry(stream, count - 1))
      end = std::max(end, last->pos + last->size);
  }
  return end;
}

}  // namespace

TrackPackets::TrackPackets(InputFile& file, AVStream& stream, std::int64_t frameNs, Damage& damage)
    : file_(file), stream_(stream), frameNs_(frameNs), damage_(damage) {
  // An index lets the demuxer leave other tracks unread. Elsewhere they account for their bytes.
  for (AVStream* other : file_.streams())
    other->discard = other != &stream && file_.is("mov") ? AVDISCARD_ALL : AVDISCARD_DEFAULT;
}

Packet TrackPackets::read() {
  while (Packet packet = file_.read()) {
    const AVRational unit = file_.streams()[packet->stream_index]->time_base;
    latestEndNs_ = std::max(latestEndNs_, inNanoseconds(packet->pts, unit).value_or(0) +
                                              inNanoseconds(packet->duration, unit).value_or(0));
    const bool own = packet->stream_index == stream_.index;
    if (own) inspect(*packet);
    bytesSincePosition_ += packet->size;
    for (const AVPacketSideData& extra : std::span(packet->side_data, packet->side_data_elems))
      bytesSincePosition_ += static_cast<std::int64_t>(extra.size);
    if (own) return packet;
  }
  damage_.fallShort(missingNs());
  return nullptr;
}

void TrackPackets::inspect(const AVPacket& packet) {
  if (file_.faults() != faults_ || (packet.flags & AV_PKT_FLAG_CORRUPT) != 0) damage_.suspect();
  faults_ = file_.faults();
  if (packet.pos > position_ && !file_.is("mov")) {
    // Demuxers pass over what they cannot read, without a word.
    const std::int64_t distance = packet.pos - position_;
    const std::int64_t wrapping = file_.is("mpeg") || file_.is("ogg") ? 1024 + distance / 5 : 128;
    if (position_ >= 0 && distance - bytesSincePosition_ > wrapping) {
      if (!file_.is("avi")) damage_.suspect();
      // AVI has no times: what follows a loss moves up, and the end falls short.
      if (file_.is("avi") && distance > 4 * position_ / packets_) damage_.lose(0);
    }
    position_ = packet.pos;
    bytesSincePosition_ = 0;
  }
  if ((file_.context().iformat->flags & AVFMT_NOTIMESTAMPS) != 0) countZeros(packet);
  lastDts_ = packet.dts;
  bytes_ += packet.size;
  ++packets_;
}

/// In a bare stream, frames that were overwritten with zeros become part of the one before.
void TrackPackets::countZeros(const AVPacket& packet) {
  const std::int64_t usual = packets_ > 0 ? bytes_ / packets_ + 1 : packet.size;
  if (packet.size <= 2 * usual) return;
  const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
  const std::size_t start = bytes.find(std::string(2 * usual, '\0'));
  if (start == std::string_view::npos) return;
  const auto zeros = static_cast<std::int64_t>(
      std::min(bytes.find_first_not_of('\0', start), bytes.size()) - start);
  damage_.lose(zeros / usual);
  bytes_ -= zeros;
}

std::int64_t TrackPackets::missingNs() const {
  const AVFormatContext& context = file_.context();
  if (file_.is("mov")) {
    const std::int64_t indexed = avformat_index_get_entries_count(&stream_);
    const bool fragmented = stream_.nb_frames < indexed;
    return std::max<std::int64_t>(indexed - packets_, 0) * frameNs_ +
           (fragmented ? nsInBytesAfter(endOfIndexedBytes(file_)) : 0);
  }
  if (file_.is("avi")) {
    constexpr std::int64_t kUnknown = 1 << 30;  // What writers to a pipe state.
    const std::int64_t missing = stream_.nb_frames - 1 - lastDts_;
    const bool counted = stream_.codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
    const std::int64_t ns = inNanoseconds(missing, stream_.time_base).value_or(0);
    // A writer fills the decoder's delay with empty frames.
    return counted && stream_.nb_frames < kUnknown && ns > 2 * frameNs_ ? ns : 0;
  }
  if (file_.is("wav") && bytes_ > 0)
    return av_rescale(latestEndNs_, file_.bytesMissingFromRiff(), bytes_);
  if (context.duration_estimation_method == AVFMT_DURATION_FROM_STREAM) {
    const std::int64_t missing =
        inNanoseconds(context.duration, {1, AV_TIME_BASE}).value_or(0) - latestEndNs_;
    constexpr std::int64_t kRoundingNs = 200'000'000;
    return missing > std::max(kRoundingNs, 5 * frameNs_ / 2) ? missing : 0;
  }
  return file_.is("mpeg") ? nsInBytesAfter(position_ + bytesSincePosition_) : 0;
}

/// Where no length is stated, only bytes that are left over can show a loss.
std::int64_t TrackPackets::nsInBytesAfter(std::int64_t position) const {
  const std::int64_t left = avio_size(file_.context().pb) - position;
  constexpr std::int64_t kTrailerBytes = 1 << 16;
  if (position <= 0 || left < std::max(kTrailerBytes, position / 20)) return 0;
  return av_rescale(packets_ * frameNs_, left, position);
}

std::optional<std::int64_t> TrackPackets::timeOf(std::int64_t stated) const {
  const std::optional<std::int64_t> time = inNanoseconds(stated, stream_.time_base);
  return time ? std::optional(*time - file_.originNs()) : std::nullopt;
}

std::optional<std::int64_t> TrackPackets::endNs() const {
  const std::int64_t own = inNanoseconds(stream_.duration, stream_.time_base).value_or(0);
  if (own > 0) return timeOf(stream_.start_time).value_or(0) + own;
  return inNanoseconds(file_.context().duration, {1, AV_TIME_BASE});
}

bool TrackPackets::seek(std::int64_t timeNs) {
  const std::int64_t time =
      av_rescale_q(timeNs + file_.originNs(), kNanoseconds, stream_.time_base);
  return av_seek_frame(&file_.context(), stream_.index, time, AVSEEK_FLAG_BACKWARD) >= 0;
}

}  // namespace vidette::libav
