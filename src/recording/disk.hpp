#pragma once

#include "recording/archive_clock.hpp"

namespace vidette {

/// All that Storage asks of the file system. Names are those of SegmentFacts.
class Disk {
 public:
  enum class Place : std::uint8_t {
    Held,       ///< The folder leads to the archive that was taken.
    Free,       ///< It holds an archive to take, or one may be begun.
    Moved,      ///< It holds none, and the one that was taken still exists somewhere.
    Unmounted,  ///< The file system that it was last on is not there.
  };

  struct Whereabouts {
    Place place = Place::Free;
    std::string reason{};  ///< For the last two.
  };

  struct Sight {
    bool gone = false;                    ///< For certain.
    std::optional<std::int64_t> bytes{};  ///< If it is there for certain.
  };

  virtual ~Disk() = default;

  virtual Whereabouts locate() = 0;
  /// Becomes the only writer of what the folder holds now, or throws. Returns a warning, if any.
  virtual std::string take() = 0;

  virtual std::optional<std::int64_t> freeBytes() = 0;
  /// Of what may be segments. It leaves out what it cannot read.
  virtual void list(const std::function<void(const std::string& name)>& visit) = 0;
  virtual Sight look(const std::string& name) = 0;
  /// As inspectSegment().
  virtual std::optional<SegmentFacts> inspect(const std::string& name, bool mend) = 0;
  /// False if it is in use or has not that size: what someone has put in its place is not ours.
  /// Throws if it fails.
  virtual bool remove(const std::string& name, std::int64_t bytes) = 0;

  // These are kept apart from the catalog, so that they outlast it.
  virtual std::optional<ArchiveClock::Reading> loadClock() = 0;
  virtual void saveClock(const ArchiveClock::Reading& reading) = 0;
  /// Throws if they cannot be read.
  virtual std::vector<ProtectedSpan> loadProtections() = 0;
  virtual void saveProtections(const std::vector<ProtectedSpan>& spans) = 0;
};

}  // namespace vidette
