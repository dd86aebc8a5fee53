#pragma once

#include "recording/catalog_file.hpp"
#include "recording/ledger.hpp"

namespace vidette {

/// The segments' rows, and the deleting of the events and records that go with them.
class SegmentTable final : public Ledger {
 public:
  explicit SegmentTable(CatalogFile& file) : file_(file) {}

  std::uint64_t connect() override;
  void disconnect() override { file_.disconnect(); }
  std::vector<KeptSegment> load() override;
  void apply(const std::vector<Change>& changes) override;
  bool hasEvents(const SegmentFacts& segment) override;
  std::int64_t sweep(const Horizon& horizon) override;

  /// In the order in which they were recorded. Any thread may use it.
  std::vector<KeptSegment> find(const std::string& camera, TimeSpan span) const;

 private:
  CatalogFile& file_;
  std::uint64_t opening_ = 0;
  bool connected_ = false;
  /// The rows up to these have been passed. Those that are left go with their footage.
  std::int64_t sweptEvent_ = 0;
  std::int64_t sweptRecord_ = 0;
};

}  // namespace vidette
