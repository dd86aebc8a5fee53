#include <fcntl.h>

#include <algorithm>

#include "media/clip_writer.hpp"
#include "recording/footage.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

std::optional<Container> containerOf(const std::string& ending) {
  if (ending == ".mp4") return Container::Mp4;
  return ending == ".mkv" ? std::optional(Container::Matroska) : std::nullopt;
}

/// Writes what `bytes`, at `offset` of a file, has of the `part` that starts at `partOffset`.
void layOver(std::string& part, std::int64_t partOffset, std::string_view bytes,
             std::int64_t offset) {
  const std::int64_t from = std::max(offset, partOffset);
  const std::int64_t to = std::min(offset + std::ssize(bytes), partOffset + std::ssize(part));
  if (from < to) bytes.copy(&part[from - partOffset], to - from, from - offset);
}

}  // namespace

std::optional<TimeSpan> exportClip(const Catalog& catalog, const std::string& camera, TimeSpan span,
                                   const std::string& path, const ClipOptions& options) {
  const auto container = containerOf(lowercase(std::filesystem::path(path).extension().native()));
  if (!container)
    fail<UsageError>("cannot write a clip to ", path,
                     "; expected a name that ends in .mp4 or .mkv");
  const std::vector<Segment> playlist = playlistOf(catalog, camera, span);
  std::error_code absent;
  for (const Segment& segment : playlist) {
    if (std::filesystem::equivalent(segment.path, path, absent))
      fail<UsageError>("the clip would overwrite the recording ", path);
  }
  Footage footage(playlist, span);
  std::optional<MediaPacket> packet = footage.next();
  if (!packet) return std::nullopt;
  const std::int64_t startNs = packet->utcNs;
  PartialFile partial(path);
  const OpenFile file(partial.path(), O_WRONLY | O_CREAT | O_TRUNC);
  ClipWriter writer({.container = *container, .write = std::bind_front(&OpenFile::write, &file)},
                    formatsOf(playlist), options);
  for (; packet; packet = footage.next()) writer.write(*packet);
  writer.finish();
  partial.commit();
  return TimeSpan{startNs, footage.endNs()};
}

/// A muxer goes back to fill in sizes when it finishes. A first pass learns those patches, so that
/// a second can give the bytes in order. A small clip is kept from the first.
class ClipStream::Impl {
 public:
  Impl(std::vector<Segment> playlist, TimeSpan asked, Container container, ClipOptions options)
      : playlist_(std::move(playlist)),
        asked_(asked),
        container_(container),
        options_(std::move(options)),
        footage_(std::in_place, playlist_, asked),
        formats_(formatsOf(playlist_)) {
    Footage footage(playlist_, asked);
    std::optional<MediaPacket> packet = footage.next();
    if (!packet) return;
    const std::int64_t startNs = packet->utcNs;
    ClipWriter writer({.container = container, .write = std::bind_front(&Impl::learn, this)},
                      formats_, options_);
    for (; packet; packet = footage.next(), ++packets_) {
      if (packet->key) keyframes_.push_back(packet->utcNs);
      writer.write(*packet);
    }
    writer.finish();
    span = TimeSpan{startNs, footage.endNs()};
    if (size <= kMaxKept) footage_.reset();
  }

  std::string read(std::int64_t offset, std::int64_t most) {
    const std::int64_t end = offset + std::min({most, size - offset, kMaxKept});
    if (end <= offset) return "";
    if (size > kMaxKept) make(offset, end);
    std::string part = made_.substr(offset - madeFrom_, end - offset);
    for (const auto& [at, bytes] : patches_) layOver(part, offset, bytes, at);
    return part;
  }

  std::optional<TimeSpan> span;
  std::int64_t size = 0;

 private:
  static constexpr std::int64_t kMaxKept = 32 << 20;

  void learn(std::int64_t offset, std::string_view bytes) {
    if (offset < size) patches_.emplace_back(offset, bytes);
    size = std::max(size, offset + std::ssize(bytes));
    size <= kMaxKept ? keep(offset, bytes) : std::string().swap(made_);
  }

  void keep(std::int64_t offset, std::string_view bytes) {
    made_.resize(std::max(std::ssize(made_), offset + std::ssize(bytes) - madeFrom_));
    layOver(made_, madeFrom_, bytes, offset);
  }

  void restart() {
    if (writer_) footage_.emplace(playlist_, asked_);
    made_.clear();
    madeFrom_ = 0;
    packetsMade_ = keyframesMade_ = 0;
    writer_.emplace(
        MuxerSetup{.container = container_, .write = std::bind_front(&Impl::keep, this)}, formats_,
        options_);
  }

  void make(std::int64_t from, std::int64_t end) {
    if (!writer_ || from < madeFrom_) restart();
    for (;;) {
      const std::int64_t passed = std::min(from - madeFrom_, std::ssize(made_));
      made_.erase(0, passed);
      madeFrom_ += passed;
      if (madeFrom_ + std::ssize(made_) >= end) return;
      step();
    }
  }

  void step() {
    if (!footage_ || !writer_) return;
    if (packetsMade_++ == packets_) return writer_->finish();
    const std::optional<MediaPacket> packet = footage_->next();
    if (packetsMade_ > packets_ || !packet ||
        (packet->key &&
         (keyframesMade_ == keyframes_.size() || keyframes_[keyframesMade_] != packet->utcNs)))
      fail("some of the clip's footage was deleted while it was read");
    if (packet->key) ++keyframesMade_;
    writer_->write(*packet);
  }

  const std::vector<Segment> playlist_;
  const TimeSpan asked_;
  const Container container_;
  const ClipOptions options_;
  std::optional<Footage> footage_;  ///< Of the second pass. It holds the files from the start.
  const std::vector<StreamFormat> formats_;

  std::size_t packets_ = 0;
  std::vector<std::int64_t> keyframes_;
  std::vector<std::pair<std::int64_t, std::string>> patches_;

  std::string made_;
  std::int64_t madeFrom_ = 0;
  std::size_t packetsMade_ = 0;
  std::size_t keyframesMade_ = 0;
  std::optional<ClipWriter> writer_;
};

ClipStream::ClipStream(const Catalog& catalog, const std::string& camera, TimeSpan span,
                       const std::string& format, const ClipOptions& options) {
  const std::optional<Container> container = containerOf("." + format);
  if (!container) fail<UsageError>("the format must be mp4 or mkv");
  impl_ = std::make_unique<Impl>(playlistOf(catalog, camera, span), span, *container, options);
}

ClipStream::~ClipStream() = default;

std::optional<TimeSpan> ClipStream::span() const {
  return impl_->span;
}

std::uint64_t ClipStream::size() const {
  return impl_->size;
}

std::string ClipStream::read(std::uint64_t offset, std::size_t most) {
  const auto within = [&](std::uint64_t count) {
    return static_cast<std::int64_t>(std::min(count, size()));
  };
  return impl_->read(within(offset), within(most));
}

}  // namespace vidette
