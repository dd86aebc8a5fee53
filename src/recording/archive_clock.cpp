#include "recording/archive_clock.hpp"

#include <glib.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

namespace vidette {
namespace {

/// That of most segments, or a new one.
std::int64_t archiveOfMost(const std::vector<KeptSegment>& segments) {
  std::map<std::int64_t, int> counts;
  for (const KeptSegment& segment : segments) ++counts[segment.archive];
  counts.erase(0);
  if (counts.empty()) return (std::int64_t{g_random_int()} << 31) + g_random_int() + 1;
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
      ->first;
}

/// Footage is at least as old as that which was recorded after it is long. Gaps count for
/// nothing, since any of them may be a step of the clock.
void dateBackFrom(std::int64_t archiveNs, const std::vector<KeptSegment*>& segments) {
  std::int64_t edgeNs = INT64_MAX;
  for (KeptSegment* segment : std::views::reverse(segments)) {
    const TimeSpan& span = segment->span;
    archiveNs -= std::max<std::int64_t>(std::min(edgeNs, span.endNs) - span.startNs, 0);
    segment->archiveNs = archiveNs;
    edgeNs = span.startNs;
  }
}

}  // namespace

std::int64_t ArchiveClock::resume(const std::optional<Reading>& last,
                                  std::vector<KeptSegment>& segments) {
  const Reading now = read();
  archive_ = last ? last->archive : archiveOfMost(segments);
  std::int64_t archiveNs = 0;
  std::int64_t doubtfulNs = 0;
  if (last) {
    // The machine may have been started again, and the disk may even have come from another.
    const std::int64_t bySteady =
        now.steadyNs - (now.steadyNs >= last->steadyNs ? last->steadyNs : 0);
    const std::int64_t byUtc = std::max<std::int64_t>(now.utcNs - last->utcNs, 0);
    archiveNs = last->archiveNs + std::max<std::int64_t>(std::min(bySteady, byUtc), 1);
    doubtfulNs = byUtc - std::min(bySteady, byUtc);
  }
  std::optional<SegmentFacts> first;
  for (const KeptSegment& segment : segments) {
    if (segment.archive != archive_) continue;
    archiveNs = std::max(archiveNs, segment.archiveNs + 1);
    if (!first || segment.archiveNs < first->archiveNs) first = segment;
  }
  offsetNs_ = archiveNs - now.steadyNs;
  date(segments, first ? &*first : nullptr);
  return doubtfulNs;
}

void ArchiveClock::date(std::vector<KeptSegment>& segments, const SegmentFacts* first) const {
  std::vector<KeptSegment*> earlier;
  std::vector<KeptSegment*> later;
  for (KeptSegment& segment : segments) {
    if (std::exchange(segment.archive, archive_) == archive_) {
      segment.archiveNs = std::min(segment.archiveNs, nowNs());
    } else {
      (first != nullptr && segment.span.startNs < first->span.startNs ? earlier : later)
          .push_back(&segment);
    }
  }
  if (first != nullptr) dateBackFrom(first->archiveNs, earlier);
  dateBackFrom(nowNs(), later);
}

}  // namespace vidette
