#include "recording/segment_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/timeline.hpp"
#include "media/parts.hpp"
#include "util/partial_file.hpp"

namespace vidette {
namespace {

constexpr const char* kCameraTag = "VIDETTE_CAMERA";
constexpr const char* kStartTag = "VIDETTE_START_NS";
constexpr const char* kArchiveTag = "VIDETTE_ARCHIVE";
constexpr const char* kArchiveTimeTag = "VIDETTE_ARCHIVE_NS";

/// 0 if there is none.
std::int64_t numberTagged(const Demuxer& demuxer, const char* tag) {
  const std::string text = demuxer.tag(tag);
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// The last frame lasts as long as the others did.
std::int64_t endAfter(std::int64_t startNs, std::int64_t latestNs, std::uint64_t frames) {
  const auto steps = static_cast<std::int64_t>(std::max<std::uint64_t>(frames, 2) - 1);
  return latestNs +
         std::max<std::int64_t>((latestNs - startNs) / steps / kMillisecondNs, 1) * kMillisecondNs;
}

/// Gives the copy's facts. Nothing if there is no keyframe.
std::optional<SegmentFacts> rewrite(Demuxer& demuxer, const SegmentFacts& facts,
                                    const std::filesystem::path& path) {
  PartialFile copy(path);
  std::optional<SegmentWriter> writer;
  while (std::optional<MediaPacket> packet = demuxer.next()) {
    packet->utcNs += facts.span.startNs;
    if (writer) {
      writer->write(*packet);
    } else if (packet->key && packet->utcNs == facts.span.startNs) {
      std::filesystem::remove(copy.path());
      writer.emplace(copy.path(), facts, *packet, [](std::int64_t /*bytes*/) {});
    }
    constexpr std::uint64_t kFramesAtOnce = 25;
    if (writer && writer->unflushedFrames() >= kFramesAtOnce) writer->flush();
  }
  if (!writer) return std::nullopt;
  writer->finish();
  copy.commit();
  return writer->facts();
}

}  // namespace

SegmentWriter::SegmentWriter(const std::filesystem::path& path, SegmentFacts begun,
                             const MediaPacket& keyframe, Admit admit)
    : file_(path, O_WRONLY | O_CREAT | O_EXCL),
      admit_(std::move(admit)),
      facts_(std::move(begun)),
      latestNs_(keyframe.utcNs) {
  facts_.bytes = 0;
  file_.tryLock(OpenFile::Lock::Shared);
  try {
    muxer_ = libavPart().makeMuxer({.format = *keyframe.format,
                                    .originNs = keyframe.utcNs,
                                    .tags = {{kCameraTag, facts_.camera},
                                             {kStartTag, std::to_string(keyframe.utcNs)},
                                             {kArchiveTag, std::to_string(facts_.archive)},
                                             {kArchiveTimeTag, std::to_string(facts_.archiveNs)}},
                                    .write = std::bind_front(&SegmentWriter::take, this)});
    write(keyframe);
    flush();
  } catch (...) {
    unlink(path.c_str());
    throw;
  }
}

void SegmentWriter::write(const MediaPacket& packet) {
  muxer_->write(packet);
  if (packet.sound) return;
  latestNs_ = std::max(latestNs_, packet.utcNs);
  ++frames_;
}

void SegmentWriter::take(std::int64_t offset, std::string_view bytes) {
  if (offset < facts_.bytes) {
    patches_.emplace_back(offset, bytes);
  } else {
    const auto at = static_cast<std::size_t>(offset - facts_.bytes);
    pending_.resize(std::max(pending_.size(), at));
    pending_.replace(at, bytes.size(), bytes);
  }
}

// One write of whole clusters, so that a kill leaves no half of one.
void SegmentWriter::append() {
  if (pending_.empty()) return;
  const std::string bytes = std::exchange(pending_, {});
  admit_(std::ssize(bytes));
  try {
    file_.write(facts_.bytes, bytes);
  } catch (...) {
    [[maybe_unused]] const int ignored = ftruncate(file_.descriptor(), facts_.bytes);
    throw;
  }
  // The system would else keep it in memory for half a minute.
  sync_file_range(file_.descriptor(), facts_.bytes, 0, SYNC_FILE_RANGE_WRITE);
  facts_.bytes += std::ssize(bytes);
  facts_.span.endNs = endAfter(facts_.span.startNs, latestNs_, flushedFrames_ = frames_);
}

void SegmentWriter::flush() {
  muxer_->flush();
  append();
}

void SegmentWriter::finish() {
  muxer_->finish();
  append();
  for (const auto& [offset, bytes] : patches_) file_.write(offset, bytes);
}

std::optional<SegmentFacts> inspectSegment(const std::filesystem::path& folder,
                                           const std::filesystem::path& name, bool mend) {
  const std::optional<OpenFile> file = OpenFile::toRead(folder / name);
  if (!file) return std::nullopt;
  // A kill can come between making a file and its first write.
  if (mend && file->size() == 0) unlink(file->path().c_str());
  Libav& libav = libavPart();
  std::unique_ptr<Demuxer> demuxer;
  try {
    demuxer = libav.makeDemuxer(file->descriptor());
  } catch (const std::exception&) {
    return std::nullopt;
  }
  const std::int64_t startNs = numberTagged(*demuxer, kStartTag);
  SegmentFacts facts{.camera = demuxer->tag(kCameraTag),
                     .span = {startNs},
                     .bytes = file->size(),
                     .archive = numberTagged(*demuxer, kArchiveTag),
                     .archiveNs = numberTagged(*demuxer, kArchiveTimeTag)};
  if (facts.camera.empty() || facts.name() != name) return std::nullopt;
  if (const std::optional<std::int64_t> durationNs = demuxer->durationNs()) {
    facts.span.endNs = startNs + *durationNs;
    return facts;
  }
  if (mend) {
    try {
      return rewrite(*demuxer, facts, folder / name);
    } catch (const std::exception&) {
      return inspectSegment(folder, name, false);
    }
  }
  std::uint64_t frames = 0;
  std::int64_t latestNs = 0;
  while (const std::optional<MediaPacket> packet = demuxer->next()) {
    if (packet->sound) continue;
    latestNs = std::max(latestNs, packet->utcNs);
    ++frames;
  }
  facts.span.endNs = startNs + endAfter(0, latestNs, frames);
  return frames > 0 ? std::optional(facts) : std::nullopt;
}

}  // namespace vidette
