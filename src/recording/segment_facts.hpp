#pragma once

#include "vidette/catalog.hpp"

namespace vidette {

struct SegmentFacts {
  std::string camera{};
  TimeSpan span{};  ///< By the system clock, which may have been wrong.
  std::int64_t bytes = 0;
  std::int64_t archive = 0;    ///< The ArchiveClock that the next is by. 0 for none.
  std::int64_t archiveNs = 0;  ///< When it began.

  std::int64_t durationNs() const { return span.endNs - span.startNs; }
  /// Below the catalog's folder: CAMERA/2026-03-01/08-00-00.000Z.mkv
  std::string name() const;
};

/// A segment with what an archive has learnt of it.
struct KeptSegment : SegmentFacts {
  enum class Events : std::uint8_t { Unknown, None, Some };

  std::size_t key = 0;  ///< Of its name, which would take more memory than all the rest.
  bool active = false;  ///< It is being written.
  Events events = Events::Unknown;
  std::int64_t stuckUntilNs = INT64_MIN;  ///< It could not be deleted, and is left until then.

  static std::size_t keyOf(const std::string& name) { return std::hash<std::string>()(name); }
};

}  // namespace vidette
