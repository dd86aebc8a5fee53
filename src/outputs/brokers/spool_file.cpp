#include "outputs/brokers/spool_file.hpp"

#include <fstream>

#include "util/fail.hpp"
#include "util/json_value.hpp"
#include "util/partial_file.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

constexpr std::size_t kSpoolPageBytes = 4096;
constexpr const char* kSpoolTable =
    "records (ticket INTEGER PRIMARY KEY, source TEXT NOT NULL, record TEXT NOT NULL)";

bool isWholeRecord(const std::string& text) {
  try {
    return JsonValue::parse(text, "").isObject();
  } catch (const Error&) {
    return false;
  }
}

/// Copies a spool with the first page of an empty one. That page holds only SQLite's header and
/// the schema, and without it nothing can be read.
void copyWithNewHeader(const std::string& from, const std::string& to) {
  namespace fs = std::filesystem;
  openSpoolFile(to);
  std::string page = readStart(to, kSpoolPageBytes);
  constexpr std::size_t kPageCountAt = 28;
  page.replace(kPageCountAt, 4, 4, '\0');  // SQLite then goes by the file's size.
  fs::copy_file(from, to, fs::copy_options::overwrite_existing);
  std::fstream(to, std::ios::in | std::ios::out | std::ios::binary) << page;
  if (fs::exists(from + "-wal")) fs::copy_file(from + "-wal", to + "-wal");
}

}  // namespace

std::unique_ptr<Database> openSpoolFile(const std::string& path) {
  auto database = std::make_unique<Database>(path);
  if (database->integer("PRAGMA user_version") > 1)
    fail("the spool ", path, " is from a newer version of Vidette");
  // A salvage must not find what was delivered long ago.
  database->runScript(concat("PRAGMA secure_delete = ON; CREATE TABLE IF NOT EXISTS ", kSpoolTable,
                             "; PRAGMA user_version = 1"));
  if (database->integer("SELECT quick_check = 'ok' FROM pragma_quick_check LIMIT 1") == 0 ||
      database->integer("SELECT min(sql = ?) FROM sqlite_master",
                        {concat("CREATE TABLE ", kSpoolTable)}) == 0)
    fail<DamagedDatabase>(path, " is damaged");
  return database;
}

Message messageIn(const Database::Row& row) {
  return {static_cast<std::uint64_t>(row.integer(0)), row.text(1), row.text(2), true};
}

void salvageSpoolFile(const std::string& path, const std::function<void(const Message&)>& take) {
  const PartialFile copy(path);
  copyWithNewHeader(path, copy.path());
  Database database(copy.path());
  // The table's root is the second page. Where its tree is broken, SQLite is told that each other
  // page is the root, and so reads every leaf that is left.
  constexpr std::int64_t kRoot = 2;
  const std::int64_t pages = database.integer("PRAGMA page_count");
  for (std::int64_t page = kRoot; page <= pages; ++page) {
    std::vector<Message> found;
    bool whole = true;
    try {
      database.runScript(concat("PRAGMA writable_schema = ON; UPDATE sqlite_master SET rootpage = ",
                                page, "; PRAGMA writable_schema = RESET"));
      database.run("SELECT * FROM records", {},
                   [&](const Database::Row& row) { found.push_back(messageIn(row)); });
    } catch (const DamagedDatabase&) {
      whole = false;
    }
    for (const Message& message : found) {
      if (isWholeRecord(message.record)) take(message);
    }
    if (whole && page == kRoot) return;
  }
}

}  // namespace vidette
