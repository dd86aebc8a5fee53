#pragma once

#include <map>

#include "recording/catalog_file.hpp"
#include "vidette/catalog.hpp"

namespace vidette {

/// Keeps frames' records in compressed runs. Any thread may use it.
class RecordStore {
 public:
  explicit RecordStore(CatalogFile& file) : file_(file) {}

  void add(const Scene& scene);
  /// Writes the runs that have waited for a second, or all.
  void flush(bool all, std::int64_t archiveNs);
  std::vector<std::string> find(const std::string& camera, TimeSpan span) const;

 private:
  struct Run {
    std::string camera{};
    TimeSpan span{};
    std::int64_t begunNs = 0;  ///< By the steady clock.
    std::string lines{};       ///< Each is a time, a space and a record.
  };

  CatalogFile& file_;
  mutable std::mutex mutex_;
  std::vector<Run> waiting_;
  std::size_t waitingBytes_ = 0;
  std::map<std::string, bool> foundSomething_;
};

}  // namespace vidette
