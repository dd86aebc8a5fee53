#include "recording/deletion.hpp"

#include <algorithm>

namespace vidette {
namespace {

bool isDeletable(const KeptSegment& segment, const Knowledge& known) {
  const auto protects = [&](const ProtectedSpan& own) {
    return own.span.startNs < segment.span.endNs && own.span.endNs > segment.span.startNs &&
           (own.camera.empty() || own.camera == segment.camera);
  };
  return known.ownVolume && known.protections != nullptr && !segment.active &&
         segment.stuckUntilNs <= known.archiveNs &&
         std::ranges::none_of(*known.protections, protects);
}

bool isExpired(const KeptSegment& segment, const Knowledge& known, const StorageLimits& limits) {
  const std::int64_t keptNs = segment.events == KeptSegment::Events::None
                                  ? limits.retentionNs
                                  : std::max(limits.retentionNs, limits.eventRetentionNs);
  return limits.retentionNs > 0 && ageOf(segment, known) > keptNs;
}

const char* whyNothingCanGo(const Knowledge& known) {
  if (!known.ownVolume) return "the folder is unavailable";
  if (known.protections == nullptr) return "the list of protected spans cannot be read";
  return known.protections->empty() ? "no recording can be deleted"
                                    : "no recording can be deleted that is not protected";
}

}  // namespace

std::int64_t ageOf(const KeptSegment& segment, const Knowledge& known) {
  const std::int64_t ageNs = known.archiveNs - segment.archiveNs - segment.durationNs();
  return known.trustedUtcNs ? std::max(ageNs, *known.trustedUtcNs - segment.span.endNs) : ageNs;
}

Verdict chooseWhatToDelete(const std::deque<KeptSegment>& segments, const Knowledge& known,
                           const StorageLimits& limits, std::int64_t comingBytes) {
  Verdict verdict;
  std::int64_t freed = 0;
  for (std::size_t i = 0; limits.retentionNs > 0 && i < segments.size(); ++i) {
    if (isExpired(segments[i], known, limits) && isDeletable(segments[i], known)) {
      verdict.expired.push_back(i);
      freed += segments[i].bytes;
    }
  }

  std::size_t next = 0;
  const auto evictUntil = [&](std::int64_t bytes) {
    for (; freed < bytes && next < segments.size(); ++next) {
      if (isExpired(segments[next], known, limits) || !isDeletable(segments[next], known)) continue;
      verdict.evicted.push_back(next);
      freed += segments[next].bytes;
    }
    return freed >= bytes;
  };
  if (limits.quotaBytes > 0 && !evictUntil(known.usedBytes + comingBytes - limits.quotaBytes))
    verdict.obstacle = std::string("the quota is used up, and ") + whyNothingCanGo(known);
  const std::size_t forQuota = verdict.evicted.size();
  if (known.freeBytes && !evictUntil(limits.reserveBytes + comingBytes - *known.freeBytes)) {
    verdict.obstacle = std::string("the disk is full, down to its reserve, and ") +
                       (verdict.evicted.size() > forQuota
                            ? "deleting all footage would not make room, so it is kept"
                            : whyNothingCanGo(known));
    verdict.evicted.resize(forQuota);
  }
  return verdict;
}

}  // namespace vidette
