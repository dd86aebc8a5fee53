#pragma once

#include <thread>

#include "recording/folder_disk.hpp"
#include "recording/record_store.hpp"
#include "recording/segment_table.hpp"
#include "recording/storage.hpp"

namespace vidette {

/// The parts of a Catalog, and the thread that tends them.
class Archive {
 public:
  /// Without `notify` it only reads.
  Archive(const StorageOptions& options, Notify notify);

  /// Throws UsageError if it only reads.
  Storage& storage();
  bool writes() const { return storage_.has_value(); }
  /// In the order in which they were recorded.
  std::vector<Segment> segments(const std::string& camera, TimeSpan span) const;

  const std::filesystem::path folder;
  CatalogFile file;
  RecordStore records;
  FolderDisk disk;

 private:
  void tend(const std::stop_token& stop);
  void note(const std::string& text);
  void passNotesOn();

  Notify notify_;
  SegmentTable table_;
  std::optional<Storage> storage_;
  bool started_ = false;
  std::jthread tender_;
};

Archive& archiveOf(const Catalog& catalog);

}  // namespace vidette
