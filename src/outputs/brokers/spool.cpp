#include "outputs/brokers/spool.hpp"

#include <filesystem>

#include "core/timeline.hpp"
#include "outputs/brokers/spool_file.hpp"
#include "outputs/output_file.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/wall_time.hpp"

namespace vidette {

Spool::Spool(const std::string& folder, const std::string& destination)
    : path_(concat(folder, "/spool-", sha256Of(destination).substr(0, 16), ".db")) {
  createParentFolder(path_);
  mending([] {});
}

void Spool::open() {
  std::unique_ptr<Database> database = openSpoolFile(path_);
  database->run("SELECT count(*), sum(length(CAST(record AS BLOB))) FROM records", {},
                [&](const Database::Row& row) {
                  count_ = row.integer(0);
                  bytes_ = row.integer(1);
                });
  database_ = std::move(database);
}

void Spool::mending(const std::function<void()>& body) {
  try {
    if (!database_) open();
    body();
  } catch (const DamagedDatabase&) {
    replaceDamaged();
    body();
  }
}

void Spool::replaceDamaged() {
  database_.reset();
  count_ = bytes_ = 0;
  const std::string aside = concat(path_, ".damaged-", utcNowNs() / kMillisecondNs);
  for (const char* ending : {"-wal", ""}) {
    std::error_code error;
    std::filesystem::rename(path_ + ending, aside + ending, error);
    if (error && *ending == 0) fail(path_, " is damaged, and cannot be moved: ", error.message());
  }
  open();
  std::string problem;
  try {
    salvageSpoolFile(aside, [&](const Message& message) { insert(message); });
  } catch (const std::exception& error) {
    problem = concat(" (", error.what(), ")");
  }
  note_ = concat("the spool was damaged, and is kept as ", aside, ". ", count_,
                 " of its records could be read", problem, ", and are sent.");
}

std::uint64_t Spool::lastTicket() {
  std::uint64_t last = 0;
  mending([&] { last = database_->integer("SELECT max(ticket) FROM records"); });
  return last;
}

void Spool::insert(const Message& message) {
  // A salvage comes upon a record more than once.
  if (database_->integer(
          "INSERT OR IGNORE INTO records VALUES (?, ?, ?) RETURNING 1",
          {static_cast<std::int64_t>(message.ticket), message.source, message.record}) == 0)
    return;
  ++count_;
  bytes_ += message.record.size();
}

void Spool::add(const Message& message) {
  mending([&] { insert(message); });
}

std::optional<Message> Spool::firstAfter(std::uint64_t ticket) {
  std::optional<Message> first;
  mending([&] {
    database_->run("SELECT * FROM records WHERE ticket > ? ORDER BY ticket LIMIT 1",
                   {static_cast<std::int64_t>(ticket)},
                   [&](const Database::Row& row) { first = messageIn(row); });
  });
  return first;
}

void Spool::remove(std::uint64_t ticket) {
  mending([&] {
    const std::int64_t freed = database_->integer(
        "DELETE FROM records WHERE ticket = ? RETURNING length(CAST(record AS BLOB))",
        {static_cast<std::int64_t>(ticket)});
    count_ -= freed > 0 ? 1 : 0;
    bytes_ -= freed;
  });
}

}  // namespace vidette
