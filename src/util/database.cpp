#include "util/database.hpp"

#include <sqlite3.h>

#include <utility>

#include "util/fail.hpp"
#include "util/owned.hpp"

namespace vidette {
namespace {

void bindValue(sqlite3_stmt* statement, int index, const Database::Value& value) {
  // A null pointer would be NULL, not empty.
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(),
                        SQLITE_STATIC, SQLITE_UTF8);
  } else if (const auto* blob = std::get_if<Database::Blob>(&value)) {
    sqlite3_bind_blob64(statement, index,
                        blob->empty() ? static_cast<const void*>("") : blob->data(), blob->size(),
                        SQLITE_STATIC);
  } else if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    sqlite3_bind_int64(statement, index, *integer);
  } else if (const auto* real = std::get_if<double>(&value)) {
    sqlite3_bind_double(statement, index, *real);
  } else {
    sqlite3_bind_null(statement, index);
  }
}

}  // namespace

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string Database::Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
}

std::vector<Database::Value> Database::Row::values() const {
  std::vector<Value> values(sqlite3_column_count(statement_));
  for (int column = 0; std::cmp_less(column, values.size()); ++column) {
    const int type = sqlite3_column_type(statement_, column);
    if (type == SQLITE_INTEGER) values[column] = integer(column);
    if (type == SQLITE_FLOAT) values[column] = sqlite3_column_double(statement_, column);
    if (type != SQLITE_TEXT && type != SQLITE_BLOB) continue;
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    const std::string_view text(bytes, sqlite3_column_bytes(statement_, column));
    values[column] = type == SQLITE_TEXT ? Value(text) : blobOf(text);
  }
  return values;
}

Database::Database(std::string path, Access access) : path_(std::move(path)) {
  sqlite3* opened = nullptr;
  const int flags =
      access == Access::Read ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
  const int status = sqlite3_open_v2(path_.c_str(), &opened, flags, nullptr);
  handle_.reset(opened, sqlite3_close);
  if (status != SQLITE_OK) refuse();
  constexpr int kPatienceMs = 5000;
  if (access != Access::Alone) sqlite3_busy_timeout(opened, kPatienceMs);
  if (access == Access::Read) return;
  runScript(access == Access::Alone ? "PRAGMA locking_mode = EXCLUSIVE"
                                    : "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA foreign_keys = ON");
  // A commit then survives the process, and a power cut loses only the latest.
  runScript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT");
}

std::shared_ptr<sqlite3_stmt> Database::prepare(const char* sql) {
  constexpr std::size_t kMaxKept = 256;
  if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
  if (statements_.size() >= kMaxKept) statements_.clear();
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(handle_.get(), sql, -1, &prepared, nullptr) != SQLITE_OK) refuse();
  return statements_[sql] = std::shared_ptr<sqlite3_stmt>(prepared, sqlite3_finalize);
}

void Database::run(const char* sql, const std::vector<Value>& values,
                   const std::function<void(const Row&)>& visit) {
  const std::shared_ptr<sqlite3_stmt> prepared = prepare(sql);
  const Owned<sqlite3_stmt, sqlite3_reset> statement(prepared.get());
  const int wanted = sqlite3_bind_parameter_count(statement.get());
  if (std::cmp_not_equal(wanted, values.size()))
    fail<UsageError>("a statement has ", wanted, " parameters, and ", values.size(), " values");
  for (int i = 0; i < wanted; ++i) bindValue(statement.get(), i + 1, values[i]);
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (visit) visit(Row(statement.get()));
  }
  if (status != SQLITE_DONE) refuse();
}

std::int64_t Database::integer(const char* sql, const std::vector<Value>& values) {
  std::int64_t value = 0;
  run(sql, values, [&](const Row& row) { value = row.integer(0); });
  return value;
}

void Database::runScript(const std::string& sql) {
  if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) refuse();
}

void Database::transact(const std::function<void()>& body) {
  run("BEGIN");
  try {
    body();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::abandon() {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

void Database::refuse() const {
  const int code = sqlite3_errcode(handle_.get());
  if (code == SQLITE_BUSY) fail(path_, " is in use by another program");
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) fail<DamagedDatabase>(path_, " is damaged");
  fail("cannot use ", path_, ": ", sqlite3_errmsg(handle_.get()));
}

}  // namespace vidette
