#include "recording/footage.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "core/timeline.hpp"
#include "media/parts.hpp"
#include "recording/archive.hpp"
#include "util/fail.hpp"
#include "vidette/recording.hpp"

namespace vidette {
namespace {

/// One that has been spoilt or shut away since it was written is a gap like any other.
std::optional<OpenFile> openSegment(const Segment& segment) {
  return access(segment.path.c_str(), R_OK) == 0 ? OpenFile::toRead(segment.path) : std::nullopt;
}

std::unique_ptr<Demuxer> demuxerOrNull(const OpenFile& file) {
  Libav& libav = libavPart();
  try {
    return libav.makeDemuxer(file.descriptor());
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace

std::vector<Segment> playlistOf(const Catalog& catalog, const std::string& camera, TimeSpan span) {
  if (span.endNs <= span.startNs) fail<UsageError>("a span of time must end after it starts");
  const std::vector<Segment> recorded = archiveOf(catalog).segments(camera, span);
  std::vector<std::size_t> order(recorded.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t own) { return recorded[own].span.startNs; });
  // A segment's end is an estimate, which may reach a little into the next.
  constexpr std::int64_t kSlackNs = 250 * kMillisecondNs;
  for (auto first = order.begin(), last = first; first != order.end(); first = last) {
    bool overlaps = false;
    for (std::int64_t endNs = recorded[*last++].span.endNs;
         last != order.end() && recorded[*last].span.startNs < endNs + kSecondNs; ++last) {
      overlaps = overlaps || recorded[*last].span.startNs < endNs - kSlackNs;
      endNs = std::max(endNs, recorded[*last].span.endNs);
    }
    if (overlaps) std::sort(first, last);
  }
  std::vector<Segment> playlist;
  for (const std::size_t place : order) {
    const TimeSpan& own = recorded[place].span;
    if (!playlist.empty() && own.startNs <= span.startNs &&
        playlist.back().span.endNs - own.startNs < kSlackNs)
      playlist.pop_back();
    playlist.push_back(recorded[place]);
  }
  return playlist;
}

std::vector<StreamFormat> formatsOf(const std::vector<Segment>& segments) {
  std::vector<StreamFormat> formats;
  for (const Segment& segment : segments) {
    const std::optional<OpenFile> file = openSegment(segment);
    const std::unique_ptr<Demuxer> demuxer = file ? demuxerOrNull(*file) : nullptr;
    const std::optional<MediaPacket> packet = demuxer ? demuxer->next() : std::nullopt;
    if (packet && std::ranges::count(formats, *packet->format) == 0)
      formats.push_back(*packet->format);
  }
  return formats;
}

Footage::Footage(const std::vector<Segment>& playlist, TimeSpan span)
    : span_(span), coming_(playlist.begin(), playlist.end()) {
  holdAhead();
}

void Footage::holdAhead() {
  constexpr std::size_t kMaxHeld = 64;
  for (; !coming_.empty() && held_.size() < kMaxHeld; coming_.pop_front()) {
    std::optional<OpenFile> file = openSegment(coming_.front());
    if (file && file->tryLock(OpenFile::Lock::Shared))
      held_.push_back({coming_.front().span, std::move(*file)});
  }
}

void Footage::openFirst() {
  demuxer_ = demuxerOrNull(held_.front().file);
  if (demuxer_) demuxer_->skipTo(span_.startNs - held_.front().span.startNs);
  while (std::optional<MediaPacket> packet = read()) {
    if (packet->key && packet->utcNs <= span_.startNs) ready_.clear();
    if (ready_.empty() && !packet->key) continue;
    ready_.push_back(std::move(*packet));
    if (!ready_.back().sound && ready_.back().utcNs > span_.startNs) break;
  }
}

std::optional<MediaPacket> Footage::read() {
  const TimeSpan own = held_.front().span;
  std::optional<MediaPacket> packet = demuxer_ ? demuxer_->next() : std::nullopt;
  if (packet) packet->utcNs += own.startNs;
  if (packet && !(packet->key && packet->utcNs >= span_.endNs)) {
    if (!packet->sound) endNs_ = std::max(endNs_, packet->utcNs + kMillisecondNs);
    return packet;
  }
  if (demuxer_) endNs_ = std::max(endNs_, packet ? packet->utcNs : own.endNs);
  demuxer_.reset();
  held_.pop_front();
  holdAhead();
  return std::nullopt;
}

std::optional<MediaPacket> Footage::next() {
  while (ready_.empty() && !held_.empty()) {
    if (!demuxer_) {
      openFirst();
    } else if (std::optional<MediaPacket> packet = read()) {
      return packet;
    }
  }
  if (ready_.empty()) return std::nullopt;
  MediaPacket packet = std::move(ready_.front());
  ready_.pop_front();
  return packet;
}

std::vector<std::int64_t> keyframesOf(const Catalog& catalog, const std::string& camera,
                                      TimeSpan span) {
  std::vector<std::int64_t> times;
  for (Footage footage(playlistOf(catalog, camera, span), span);
       const std::optional<MediaPacket> packet = footage.next();) {
    if (packet->key) times.push_back(packet->utcNs);
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace vidette
