#pragma once

#include "recording/segment_facts.hpp"

namespace vidette {

/// It was written by a later version, whose archive is not this one's to touch.
class NewerCatalog : public Error {
 public:
  using Error::Error;
};

/// All that Storage asks of the catalog, which has a copy of its list for other programs and for
/// a quick start. Anything here may throw, or take long.
class Ledger {
 public:
  struct Change {
    enum class Kind : std::uint8_t {
      Put,
      Lost,
      Deleted,  ///< Its events and records go too.
    };

    KeptSegment segment{};
    Kind kind = Kind::Put;
  };

  /// What was found before these times of the archive goes, unless its footage is there.
  struct Horizon {
    std::int64_t eventsNs = INT64_MIN;
    std::int64_t recordsNs = INT64_MIN;
    bool crowded = false;  ///< They are over the quota by themselves, so some go at any age.
  };

  virtual ~Ledger() = default;

  /// Opens the folder's catalog if need be. The number changes when its rows may have.
  virtual std::uint64_t connect() = 0;
  /// The folder is another now.
  virtual void disconnect() = 0;
  /// In the order of their entry, without `key`.
  virtual std::vector<KeptSegment> load() = 0;
  virtual void apply(const std::vector<Change>& changes) = 0;
  virtual bool hasEvents(const SegmentFacts& segment) = 0;
  /// Returns the most that the catalog's files now take.
  virtual std::int64_t sweep(const Horizon& horizon) = 0;
};

}  // namespace vidette
