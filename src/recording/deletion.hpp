#pragma once

#include <deque>
#include <optional>

#include "recording/segment_facts.hpp"

// The one place that decides what footage is deleted. It reads and changes nothing.

namespace vidette {

/// The catalog needs a little room even to delete.
inline constexpr std::int64_t kLeastReserve = 2 << 20;

struct StorageLimits {
  std::int64_t retentionNs = 0;  ///< 0 is no limit, here and in the next two.
  std::int64_t eventRetentionNs = 0;
  std::int64_t quotaBytes = 0;
  std::int64_t reserveBytes = kLeastReserve;
};

/// What is left empty is unknown.
struct Knowledge {
  bool ownVolume = false;  ///< The folder leads to the archive that the segments are of.
  const std::vector<ProtectedSpan>* protections = nullptr;
  std::int64_t usedBytes = 0;
  std::optional<std::int64_t> freeBytes{};
  std::int64_t archiveNs = 0;
  std::optional<std::int64_t> trustedUtcNs{};
};

struct Verdict {
  std::vector<std::size_t> expired{};  ///< Places among the segments, the oldest first.
  std::vector<std::size_t> evicted{};  ///< Likewise, to make room.
  std::string obstacle{};              ///< Why there is still no room without them.
};

/// At least as long as this has passed since it ended.
std::int64_t ageOf(const KeptSegment& segment, const Knowledge& known);

/// What must go for the limits to hold with `comingBytes` more. The segments are in the order in
/// which they were recorded.
Verdict chooseWhatToDelete(const std::deque<KeptSegment>& segments, const Knowledge& known,
                           const StorageLimits& limits, std::int64_t comingBytes);

}  // namespace vidette
