#pragma once

#include <mutex>

#include "recording/deletion.hpp"
#include "recording/disk.hpp"
#include "recording/free_space.hpp"
#include "recording/segment_index.hpp"

namespace vidette {

/// Knows an archive's segments, and keeps them within its limits. Any thread may use it. Only
/// tend() ever waits for the catalog, and nothing waits for whoever reads the notes.
class Storage {
 public:
  /// Throws if the folder cannot be used, unless its file system is only not mounted yet.
  Storage(StorageOptions options, Disk& disk, Ledger& ledger, const Clocks& clocks);

  const StorageOptions& options() const { return options_; }
  StorageStatus status() const;
  std::int64_t archiveNs() const;
  std::vector<std::string> cameras() const;
  /// In the order in which they were recorded.
  std::vector<KeptSegment> segments(const std::string& camera, TimeSpan span) const;

  void note(std::string text);
  std::vector<std::string> takeNotes();

  // For recorders. The first two throw if nothing may be written.

  /// Enters a segment whose file is yet to be made. It may start a few milliseconds later.
  KeptSegment begin(const std::string& camera, std::int64_t utcNs);
  /// Makes room for it to grow by so much.
  void admit(std::size_t key, std::int64_t bytes);
  /// One that ends with no bytes is forgotten.
  void update(std::size_t key, const SegmentFacts& facts, bool active);
  /// A write found no room, whatever the disk says of itself.
  void foundFull();
  /// A segment that is larger must end, so that there is always something to delete.
  std::int64_t largestSegment() const;

  std::vector<ProtectedSpan> protections() const;
  void changeProtections(const std::function<void(std::vector<ProtectedSpan>&)>& edit);

  /// Call it about every second, from one thread. True if the catalog could be written.
  bool tend();
  /// In place of a last tend(), which could take long.
  bool settle();

 private:
  // storage_upkeep.cpp keeps the list true to the folder, and the catalog true to the list.
  bool followFolder();
  void attach();
  std::vector<KeptSegment> findStrays(const std::vector<std::size_t>& knownKeys, bool mend);
  /// False if it is no longer one of ours.
  bool verify(KeptSegment& segment, bool mend);
  void verifySome();
  void adoptStrays();
  void readProtections();
  void watchClock();
  void lookForEvents(std::size_t most);
  std::vector<KeptSegment> loadRows();
  void updateLedger();
  /// Notes a problem when it is new. `last` has the one before.
  void report(std::string& last, const std::string& problem);

  // storage.cpp deletes. All of these need `deleting_`.
  Knowledge knowledge();
  StorageLimits limitsNow() const;
  void announceMassDeletion();
  /// Deletes one segment. False if none must go, and then `obstacle` is the verdict's.
  bool deleteNext(const StorageLimits& limits, std::int64_t comingBytes, std::string& obstacle);

  const StorageOptions options_;
  const StorageLimits limits_;
  Disk& disk_;
  Ledger& ledger_;
  const Clocks& clocks_;

  /// Held from seeing that room is needed until there is, and to change the next five.
  std::mutex deleting_;
  bool attached_ = false;
  FreeSpace space_;
  std::int64_t graceUntilNs_ = INT64_MIN;
  StorageLimits graceLimits_;
  std::int64_t stuckNotedNs_ = INT64_MIN;

  mutable std::mutex mutex_;  ///< Guards what follows. Never held while the disk is waited for.
  ArchiveClock clock_;
  SegmentIndex index_;
  std::optional<std::vector<ProtectedSpan>> protections_;  ///< Changed under both locks.
  std::optional<std::int64_t> freeBytes_;
  std::int64_t catalogBytes_ = 0;
  std::int64_t evictedUntilNs_ = INT64_MIN;
  std::string problem_;
  std::vector<std::string> notes_;

  // tend()'s own.
  std::optional<std::int64_t> awaySinceNs_;
  std::optional<std::uint64_t> ledgerVersion_;
  std::size_t nextToVerify_ = 0;
  std::int64_t listedNs_ = 0;
  std::int64_t utcOffsetNs_ = 0;
  bool crowded_ = false;
  std::string ledgerProblem_;
  std::string protectionProblem_;
};

}  // namespace vidette
