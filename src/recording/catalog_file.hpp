#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

#include "util/database.hpp"
#include "util/notice.hpp"
#include "util/open_file.hpp"

namespace vidette {

/// The catalog's SQLite file: its lock, its schema and its connections. Any thread may use it.
class CatalogFile {
 public:
  /// A connection, for as long as this lasts.
  class Access {
   public:
    Access(std::mutex& mutex, Database& database) : lock_(mutex), database_(database) {}

    Database* operator->() const { return &database_; }
    Database& operator*() const { return database_; }

   private:
    std::scoped_lock<std::mutex> lock_;
    Database& database_;
  };

  /// Without `notify` it only reads. Else it starts anew in place of a damaged file.
  CatalogFile(const std::filesystem::path& folder, const Notify& notify);

  bool writes() const { return lock_.has_value(); }
  Access write();
  Access read() { return {readers_[0].mutex, *readers_[0].database}; }
  /// For the application's queries, which may be long.
  Access readApart() { return {readers_[1].mutex, *readers_[1].database}; }

  void migrate(const std::string& name, const std::vector<std::string>& migrations);
  /// Gives back the pages of deleted rows. Returns the most that its files now take.
  std::int64_t compact();

 private:
  struct Connection {
    std::mutex mutex;
    std::unique_ptr<Database> database;
  };

  void openToWrite();
  void refuseNewer(Database& database, const std::string& name, std::size_t known) const;

  std::string path_;
  std::optional<OpenFile> lock_;
  Connection writer_;
  std::array<Connection, 2> readers_;
};

}  // namespace vidette
