#include "recording/catalog_file.hpp"

#include <fcntl.h>

#include <utility>

#include "core/timeline.hpp"
#include "util/fail.hpp"
#include "util/wall_time.hpp"

namespace vidette {
namespace {

constexpr const char* kOwnSchema = "vidette";

/// Released steps never change. A new version appends one.
std::vector<std::string> ownMigrations() {
  return {R"(
    CREATE TABLE segments (
      id INTEGER PRIMARY KEY AUTOINCREMENT, camera TEXT NOT NULL, path TEXT NOT NULL UNIQUE,
      start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL, bytes INTEGER NOT NULL,
      active INTEGER NOT NULL);
    CREATE INDEX segments_by_camera ON segments (camera, end_ns);
    CREATE INDEX segments_by_start ON segments (start_ns);
    CREATE TABLE records (
      camera TEXT NOT NULL, start_ns INTEGER NOT NULL, end_ns INTEGER NOT NULL,
      bytes INTEGER NOT NULL, deflated BLOB NOT NULL);
    CREATE INDEX records_by_start ON records (start_ns, camera);
    CREATE TABLE event_kinds (
      id INTEGER PRIMARY KEY, camera TEXT NOT NULL, type TEXT NOT NULL, name TEXT NOT NULL,
      label TEXT NOT NULL, UNIQUE (camera, type, name, label));
    CREATE TABLE events (
      id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER NOT NULL, utc_ns INTEGER NOT NULL,
      details TEXT NOT NULL);
    CREATE INDEX events_by_kind ON events (kind, utc_ns);
    CREATE INDEX events_by_time ON events (utc_ns);
    CREATE TABLE thumbnails (
      event INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE, bytes BLOB NOT NULL);
  )"};
}

}  // namespace

CatalogFile::CatalogFile(const std::filesystem::path& folder, const Notify& notify)
    : path_(folder / "catalog.db") {
  if (notify) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) fail("cannot create ", folder.string(), ": ", error.message());
    if (!lock_.emplace(folder / "catalog.lock", O_RDWR | O_CREAT).tryLock(OpenFile::Lock::Alone))
      fail("another program is recording into ", folder.string());
    try {
      openToWrite();
    } catch (const DamagedDatabase&) {
      writer_.database.reset();
      const std::string aside = concat(path_, ".damaged-", utcNowNs() / kSecondNs);
      for (const char* ending : {"", "-wal", "-shm"})
        std::filesystem::rename(path_ + ending, aside + ending, error);
      notify(concat("the catalog is damaged. It is kept as ", aside, ", and made anew."));
      openToWrite();
    }
  } else if (!std::filesystem::exists(path_)) {
    fail("there is no catalog in ", folder.string());
  }
  for (Connection& reader : readers_)
    reader.database = std::make_unique<Database>(path_, Database::Access::Read);
  refuseNewer(*read(), kOwnSchema, ownMigrations().size());
}

void CatalogFile::openToWrite() {
  writer_.database = std::make_unique<Database>(path_, Database::Access::Write);
  Database& database = *writer_.database;
  database.runScript(
      "PRAGMA wal_autocheckpoint = 200; PRAGMA journal_size_limit = 1048576;"
      "CREATE TABLE IF NOT EXISTS schemas (name TEXT PRIMARY KEY, version INTEGER NOT NULL)");
  migrate(kOwnSchema, ownMigrations());
  // What recording needs is checked in full. The rest could take minutes.
  database.run("PRAGMA quick_check(segments)", {}, [&](const Database::Row& row) {
    if (row.text(0) != "ok") fail<DamagedDatabase>(path_, " is damaged");
  });
}

CatalogFile::Access CatalogFile::write() {
  if (!writer_.database) fail<UsageError>(path_, " was opened only for reading");
  return {writer_.mutex, *writer_.database};
}

void CatalogFile::refuseNewer(Database& database, const std::string& name,
                              std::size_t known) const {
  const std::int64_t version =
      database.integer("SELECT version FROM schemas WHERE name = ?", {name});
  if (std::cmp_greater(version, known))
    fail("the tables of '", name, "' in ", path_, " have version ", version,
         ", and this program knows only up to ", known, ". Use a newer one.");
}

void CatalogFile::migrate(const std::string& name, const std::vector<std::string>& migrations) {
  const Access database = write();
  refuseNewer(*database, name, migrations.size());
  for (std::int64_t done = database->integer("SELECT version FROM schemas WHERE name = ?", {name});
       done < std::ssize(migrations); ++done) {
    database->transact([&] {
      database->runScript(migrations[done]);
      database->run("REPLACE INTO schemas VALUES (?, ?)", {name, done + 1});
    });
  }
}

std::int64_t CatalogFile::compact() {
  constexpr std::int64_t kLogBytes = 3 << 19;
  const Access database = write();
  if (database->integer("PRAGMA freelist_count") > 64)
    database->run("PRAGMA incremental_vacuum(1024)");
  return database->integer("PRAGMA page_count") * database->integer("PRAGMA page_size") + kLogBytes;
}

}  // namespace vidette
