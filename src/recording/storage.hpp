#pragma once

#include <atomic>
#include <map>

#include "recording/catalog_file.hpp"
#include "recording/segment_file.hpp"

namespace vidette {

/// Keeps the segments' rows true to their files, and the files within their limits. Any thread may
/// use it.
class Storage {
 public:
  Storage(StorageOptions options, CatalogFile& file, Notify notify);

  const StorageOptions& options() const { return options_; }
  bool writes() const { return file_.writes(); }
  void notify(const std::string& text) const { notify_(text); }
  StorageStatus status() const;
  std::vector<Segment> segments(const std::string& camera, TimeSpan span) const;

  /// Deletes the oldest segments until so many more bytes fit, and counts them. Throws if they
  /// cannot.
  void admit(std::int64_t bytes);
  /// For bytes that were admitted, and then not written.
  void release(std::int64_t bytes) { segmentBytes_ -= bytes; }
  /// A segment that is larger must end, so that there is always something to delete.
  std::int64_t largestSegment() const;
  /// Enters a segment that is being written, and gives its id.
  std::int64_t open(const SegmentFacts& facts);
  void update(std::int64_t id, const SegmentFacts& facts, bool active);

  /// Call it every second. Returns the time before which analyses have outlived their video.
  std::int64_t tend();

 private:
  struct Entry {
    std::int64_t id = 0;
    std::string name{};
    std::int64_t endNs = 0;
    std::int64_t bytes = 0;
    bool active = false;
  };

  /// `condition` has a '?' for each value.
  std::vector<Entry> entries(const std::string& condition,
                             const std::vector<Database::Value>& values);
  std::int64_t insert(const SegmentFacts& facts, bool active);
  void forget(const Entry& entry);
  void verify(const Entry& entry);
  void adoptStrays();
  bool remove(const Entry& entry);
  bool removeOldest();
  /// Empty if so many more bytes fit.
  std::string obstacleTo(std::int64_t bytes) const;
  void writeUpdates();

  StorageOptions options_;
  CatalogFile& file_;
  Notify notify_;

  std::mutex deleting_;  ///< Held from seeing that room is needed until there is.
  std::int64_t verifiedId_ = 0;
  std::atomic<std::int64_t> deletedUntilNs_ = 0;
  std::atomic<std::int64_t> catalogBytes_ = 0;
  std::atomic<std::int64_t> segmentBytes_ = 0;

  mutable std::mutex mutex_;  ///< Guards the next. Never held while the disk is waited for.
  /// The segments that are open, or whose rows have yet to hear that they are not.
  std::map<std::int64_t, std::pair<SegmentFacts, bool>> recent_;
};

Storage& storageOf(const Catalog& catalog);

}  // namespace vidette
