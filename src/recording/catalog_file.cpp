#include "recording/catalog_file.hpp"

#include <sys/stat.h>

#include <utility>

#include "core/timeline.hpp"
#include "recording/ledger.hpp"
#include "util/database_salvage.hpp"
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
  )",
          R"(
    ALTER TABLE segments ADD archive INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE segments ADD archive_ns INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE segments ADD has_events INTEGER;
    ALTER TABLE records ADD archive_ns INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE events ADD archive_ns INTEGER NOT NULL DEFAULT 0;
  )"};
}

/// Of a schema. Throws if it is past the `known` one.
std::int64_t versionOf(Database& database, const std::string& name, std::size_t known) {
  const std::int64_t version =
      database.integer("SELECT version FROM schemas WHERE name = ?", {name});
  if (std::cmp_greater(version, known))
    fail<NewerCatalog>("the tables of '", name, "' in ", database.path(), " have version ", version,
                       ", and this program knows only up to ", known, ". Use a newer one.");
  return version;
}

void migrate(Database& database, const std::string& name,
             const std::vector<std::string>& migrations) {
  for (std::int64_t done = versionOf(database, name, migrations.size());
       done < std::ssize(migrations); ++done) {
    database.transact([&] {
      database.runScript(migrations[done]);
      database.run("REPLACE INTO schemas VALUES (?, ?)", {name, done + 1});
    });
  }
}

std::pair<dev_t, ino_t> identityOf(const std::string& path) {
  struct stat facts{};
  stat(path.c_str(), &facts);
  return {facts.st_dev, facts.st_ino};
}

}  // namespace

struct CatalogFile::Connections {
  Connections() = default;
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;

  ~Connections() {
    for (std::optional<Database>& database : databases) {
      if (database && (disowned || identityOf(database->path()) != identity)) database->abandon();
    }
  }

  std::array<std::mutex, 3> mutexes;
  std::array<std::optional<Database>, 3> databases;  ///< By role. The writer closes last.
  std::pair<dev_t, ino_t> identity;
  bool disowned = false;
};

CatalogFile::CatalogFile(const std::filesystem::path& folder, Notify notify)
    : path_(folder / "catalog.db"),
      notify_(std::move(notify)),
      schemas_{{kOwnSchema, ownMigrations()}} {
  if (notify_) return;
  if (!std::filesystem::exists(path_)) fail("there is no catalog in ", folder.string());
  open(nullptr);
}

CatalogFile::~CatalogFile() = default;

void CatalogFile::open(Database* damaged) {
  auto made = std::make_shared<Connections>();
  if (notify_) {
    Database& database = made->databases[Writer].emplace(path_, Database::Access::Write);
    made->identity = identityOf(path_);
    database.runScript(
        "PRAGMA wal_autocheckpoint = 200; PRAGMA journal_size_limit = 1048576;"
        "CREATE TABLE IF NOT EXISTS schemas (name TEXT PRIMARY KEY, version INTEGER NOT NULL)");
    if (damaged != nullptr) salvage(*damaged, database, "schemas");
    for (const auto& [name, migrations] : schemas_) migrate(database, name, migrations);
  }
  // Each reads at once, since that is when it opens its further files by their names.
  for (const Role role : {Reader, LongReader})
    versionOf(made->databases[role].emplace(path_, Database::Access::Read), kOwnSchema,
              ownMigrations().size());
  connections_ = std::move(made);
  ++openings_;
}

void CatalogFile::mend(Database* damaged) {
  // A failing disk would else be filled with copies.
  constexpr std::int64_t kPauseNs = 60 * kSecondNs;
  if (mendedNs_ && steadyNowNs() - *mendedNs_ < kPauseNs)
    fail<DamagedDatabase>(path_, " is damaged again");
  connections_.reset();
  const std::string aside = concat(path_, ".damaged-", utcNowNs() / kSecondNs);
  std::error_code absent;
  for (const char* ending : {"", "-wal", "-shm"})
    std::filesystem::rename(path_ + ending, aside + ending, absent);
  notify_(concat("the catalog is damaged. It is kept as ", aside,
                 ", and is rebuilt from what can still be read."));
  problem_ = "it was damaged, and could not be rebuilt";
  mendedNs_ = steadyNowNs();
  open(damaged);
  mendedNs_ = steadyNowNs();
}

std::uint64_t CatalogFile::connect() {
  const std::scoped_lock lock(mutex_);
  if (connections_ && connections_->identity == identityOf(path_)) return openings_;
  connections_.reset();
  try {
    try {
      open(nullptr);
    } catch (const DamagedDatabase&) {
      mend(nullptr);
    }
  } catch (const Error& error) {
    problem_ = error.what();
    throw;
  }
  return openings_;
}

void CatalogFile::disconnect() {
  const std::scoped_lock lock(mutex_);
  if (connections_) connections_->disowned = true;
  connections_.reset();
}

std::shared_ptr<CatalogFile::Connections> CatalogFile::current() {
  const std::scoped_lock lock(mutex_);
  if (!connections_) fail("the catalog cannot be used at present: ", problem_);
  return connections_;
}

void CatalogFile::run(Role role, const Use& use) {
  for (bool mayRepeat = role != LongReader;; mayRepeat = false) {
    const std::shared_ptr<Connections> own = current();
    try {
      const std::scoped_lock lock(own->mutexes[role]);
      std::optional<Database>& database = own->databases[role];
      if (!database) fail<UsageError>(path_, " was opened only for reading");
      return use(*database);
    } catch (const DamagedDatabase&) {
      const std::scoped_lock lock(mutex_, own->mutexes[Writer]);
      std::optional<Database>& writer = own->databases[Writer];
      if (!writer) throw;
      if (connections_ == own && own->identity == identityOf(path_)) mend(&*writer);
      if (!mayRepeat) throw;
    }
  }
}

void CatalogFile::write(const Use& use) {
  run(Writer, use);
}

void CatalogFile::read(const Use& use) {
  run(Reader, use);
}

void CatalogFile::readApart(const Use& use) {
  run(LongReader, use);
}

void CatalogFile::extend(const std::string& name, const std::vector<std::string>& migrations) {
  std::unique_lock lock(mutex_);
  if (connections_) {
    lock.unlock();
    write([&](Database& database) { migrate(database, name, migrations); });
    lock.lock();
  }
  std::erase_if(schemas_, [&](const auto& schema) { return schema.first == name; });
  schemas_.emplace_back(name, migrations);
}

std::int64_t CatalogFile::compact() {
  std::int64_t bytes = 0;
  write([&](Database& database) {
    if (database.integer("PRAGMA freelist_count") > 64)
      database.run("PRAGMA incremental_vacuum(1024)");
    bytes = database.integer("PRAGMA page_count") * database.integer("PRAGMA page_size");
  });
  constexpr std::int64_t kLogBytes = 3 << 19;
  return bytes + kLogBytes;
}

}  // namespace vidette
