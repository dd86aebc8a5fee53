#include "media/ffmpeg/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

extern "C" {
#include <libavutil/intreadwrite.h>
}

#include "media/playlists.hpp"

namespace vidette::libav {
namespace {

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

void refuseUnfit(std::string_view demuxer, bool givenAsPlaylist) {
  // FFmpeg would show text as a terminal does, and a drawing can name other files.
  if (isAmong(demuxer, {"tty", "bin", "xbin", "adf", "idf", "svg_pipe"}))
    fail("it is text, not a video, an image or sound");
  if (isAmong(demuxer, {"concat", "hls", "dash", "imf", "sdp"}) && !givenAsPlaylist)
    fail(
        "it names other files or addresses. Only a playlist whose name ends in .m3u8, .mpd or "
        ".ffconcat may do that.");
}

}  // namespace

InputFile::InputFile(const std::string& path, std::function<bool()> interrupted)
    : interrupted_(std::move(interrupted)) {
  // Without O_NONBLOCK, a named pipe would wait here for its writer.
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  check(descriptor < 0 ? AVERROR(errno) : 0, "it cannot be opened");
  file_.reset(fdopen(descriptor, "r"));
  if (!file_) fail("it is not open for reading");

  constexpr int kBufferBytes = 1 << 16;
  const auto onRead = [](void* self, std::uint8_t* bytes, int count) {
    return static_cast<InputFile*>(self)->readBytes(bytes, count);
  };
  const auto onSeek = +[](void* self, std::int64_t offset, int whence) {
    return static_cast<InputFile*>(self)->seekBytes(offset, whence);
  };
  const bool seekable = path != "-" && std::filesystem::is_regular_file(path);
  io_.reset(avio_alloc_context(static_cast<std::uint8_t*>(av_malloc(kBufferBytes)), kBufferBytes, 0,
                               this, onRead, nullptr, seekable ? onSeek : nullptr));

  // The extension helps to tell the kind. The rest of a name could be taken for a pattern or a URL.
  const bool playlist = isPlaylist(path);
  const std::string name = playlist ? "file:" + std::filesystem::absolute(path).string()
                                    : "input" + std::filesystem::path(path).extension().string();
  const AVInputFormat* demuxer = nullptr;
  av_probe_input_buffer2(io_.get(), &demuxer, name.c_str(), nullptr, 0, 0);
  check(diskError_, "it cannot be read");
  if (demuxer == nullptr)
    fail(io_->bytes_read == 0 ? "it is empty"
                              : "it is not a video, image or audio format that FFmpeg knows");
  refuseUnfit(demuxer->name, playlist);
  if (std::string_view(demuxer->name) == "apng" && av_match_ext(name.c_str(), "png") != 0)
    demuxer = av_find_input_format("png_pipe");  // What programs that expect an image show.

  AVFormatContext* context = avformat_alloc_context();
  context->pb = io_.get();
  context->correct_ts_overflow = 0;  // It makes any step back in MPEG a day's leap ahead.
  Options options{{"protocol_whitelist", playlist ? "file,crypto,data" : "none"}};
  const int status = avformat_open_input(&context, name.c_str(), demuxer, &options.entries);
  context_.reset(context);
  check(diskError_, "it cannot be read");
  if (status >= 0) return;
  if (playlist) check(status, "the playlist, or a local file that it names, cannot be read");
  if (std::string_view(demuxer->name).starts_with("mov"))
    fail("its index is missing or damaged, as when a recording or a download is cut short");
  fail("its header (", demuxer->long_name, ") is cut short or damaged");
}

void InputFile::freeIo(AVIOContext* io) {
  av_free(io->buffer);
  avio_context_free(&io);
}

int InputFile::readBytes(std::uint8_t* bytes, int count) {
  constexpr int kPatienceMs = 50;
  for (pollfd ready{fileno(file_.get()), POLLIN, 0};;) {
    if (poll(&ready, 1, kPatienceMs) <= 0) {
      if (interrupted_ && interrupted_()) return diskError_ = AVERROR_EXIT;
      continue;
    }
    const ssize_t got = ::read(ready.fd, bytes, count);
    if (got >= 0) return got > 0 ? static_cast<int>(got) : AVERROR_EOF;
    if (errno != EINTR && errno != EAGAIN) return diskError_ = AVERROR(errno);
  }
}

std::int64_t InputFile::seekBytes(std::int64_t offset, int whence) {
  struct stat status{};
  if (whence == AVSEEK_SIZE) return fstat(fileno(file_.get()), &status) == 0 ? status.st_size : -1;
  return lseek(fileno(file_.get()), offset, whence & ~AVSEEK_FORCE);
}

void InputFile::analyse() {
  // What it fails to learn is missed later, where the message can say what.
  avformat_find_stream_info(context_.get(), nullptr);
}

bool InputFile::is(std::string_view kind) const {
  return std::string_view(context_->iformat->name).starts_with(kind);
}

std::int64_t InputFile::originNs() const {
  if (is("mov") || is("flv")) return 0;
  const std::int64_t start = inNanoseconds(context_->start_time, {1, AV_TIME_BASE}).value_or(0);
  // Elsewhere, what lies before zero only primes a decoder.
  return is("mpeg") ? start : std::max<std::int64_t>(start, 0);
}

std::int64_t InputFile::bytesMissingFromRiff() const {
  std::array<char, 8> start{};
  if (pread(fileno(file_.get()), start.data(), start.size(), 0) != std::ssize(start) ||
      std::string_view(start.data(), 4) != "RIFF")
    return 0;
  constexpr std::int64_t kUnknown = 0x7FFF0000;  // Writers to a pipe state this much or more.
  const std::int64_t stated = AV_RL32(&start[4]);
  return stated < kUnknown ? std::max<std::int64_t>(stated - avio_size(io_.get()), 0) : 0;
}

Packet InputFile::read() {
  constexpr int kMostFaultsInARow = 1000;
  Packet packet(av_packet_alloc());
  for (int faults = 0; faults < kMostFaultsInARow; ++faults) {
    const int status = av_read_frame(context_.get(), packet.get());
    check(diskError_, "reading it failed");
    if (status >= 0) return packet;
    if (status == AVERROR_EOF) break;
    if (status != AVERROR(EAGAIN)) ++faults_;
  }
  return nullptr;
}

std::optional<std::int64_t> inNanoseconds(std::int64_t time, AVRational unit) {
  constexpr std::int64_t kEarliest = -1'000'000'000'000'000;
  constexpr std::int64_t kLatest = 2'500'000'000'000'000'000;  // Some files count from 1970.
  if (time == AV_NOPTS_VALUE) return std::nullopt;
  const std::int64_t ns = av_rescale_q(time, unit, kNanoseconds);
  return ns >= kEarliest && ns <= kLatest ? std::optional(ns) : std::nullopt;
}

std::string codecNameOf(const AVCodecParameters& parameters) {
  if (parameters.codec_id != AV_CODEC_ID_NONE) return avcodec_get_name(parameters.codec_id);
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
  return concat("'", av_fourcc_make_string(tag.data(), parameters.codec_tag), "'");
}

}  // namespace vidette::libav
