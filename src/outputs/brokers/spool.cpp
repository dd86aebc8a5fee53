#include "outputs/brokers/spool.hpp"

#include "outputs/output_file.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

std::string spoolFileIn(const std::string& folder, const std::string& destination) {
  const std::string path = concat(folder, "/spool-", sha256Of(destination).substr(0, 16), ".db");
  createParentFolder(path);
  return path;
}

}  // namespace

Spool::Spool(const std::string& folder, const std::string& destination)
    : database_(spoolFileIn(folder, destination)) {
  database_.run("PRAGMA user_version", {}, [&](const Database::Row& row) {
    if (row.integer(0) > 1) fail("the spool in ", folder, " is from a newer version of Vidette");
  });
  database_.run(
      "CREATE TABLE IF NOT EXISTS records "
      "(ticket INTEGER PRIMARY KEY, source TEXT NOT NULL, record TEXT NOT NULL)");
  database_.run("PRAGMA user_version = 1");
  database_.run("SELECT count(*), sum(length(CAST(record AS BLOB))) FROM records", {},
                [&](const Database::Row& row) {
                  count_ = row.integer(0);
                  bytes_ = row.integer(1);
                });
}

std::uint64_t Spool::lastTicket() {
  std::uint64_t last = 0;
  database_.run("SELECT max(ticket) FROM records", {},
                [&](const Database::Row& row) { last = row.integer(0); });
  return last;
}

void Spool::add(const Message& message) {
  database_.run("INSERT INTO records VALUES (?, ?, ?)",
                {static_cast<std::int64_t>(message.ticket), message.source, message.record});
  ++count_;
  bytes_ += message.record.size();
}

std::optional<Message> Spool::firstAfter(std::uint64_t ticket) {
  std::optional<Message> first;
  database_.run("SELECT * FROM records WHERE ticket > ? ORDER BY ticket LIMIT 1",
                {static_cast<std::int64_t>(ticket)}, [&](const Database::Row& row) {
                  first = {static_cast<std::uint64_t>(row.integer(0)), row.text(1), row.text(2),
                           true};
                });
  return first;
}

void Spool::remove(std::uint64_t ticket) {
  std::optional<std::uint64_t> freed;
  database_.run("DELETE FROM records WHERE ticket = ? RETURNING length(CAST(record AS BLOB))",
                {static_cast<std::int64_t>(ticket)},
                [&](const Database::Row& row) { freed = row.integer(0); });
  count_ -= freed ? 1 : 0;
  bytes_ -= freed.value_or(0);
}

}  // namespace vidette
