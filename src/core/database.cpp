#include "core/database.hpp"

#include <sqlite3.h>

#include "core/fail.hpp"
#include "core/owned.hpp"

namespace vidette {

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string Database::Row::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {bytes, bytes + sqlite3_column_bytes(statement_, column)};
}

Database::Database(std::string path) : path_(std::move(path)) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open(path_.c_str(), &opened);
  handle_.reset(opened, sqlite3_close);
  if (status != SQLITE_OK) refuse();
  // A commit then survives the process, and a power cut loses only the latest.
  for (const char* sql : {"PRAGMA locking_mode = EXCLUSIVE", "PRAGMA journal_mode = WAL",
                          "PRAGMA synchronous = NORMAL", "BEGIN EXCLUSIVE", "COMMIT"})
    run(sql);
}

void Database::run(const char* sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& visit) {
  auto known = statements_.find(sql);
  if (known == statements_.end()) {
    sqlite3_stmt* prepared = nullptr;
    if (sqlite3_prepare_v2(handle_.get(), sql, -1, &prepared, nullptr) != SQLITE_OK) refuse();
    known =
        statements_.emplace(sql, std::shared_ptr<sqlite3_stmt>(prepared, sqlite3_finalize)).first;
  }
  const Owned<sqlite3_stmt, sqlite3_reset> statement(known->second.get());
  int index = 0;
  for (const Value& value : values) {
    if (const auto* text = std::get_if<std::string_view>(&value)) {
      sqlite3_bind_text64(statement.get(), ++index, text->empty() ? "" : text->data(), text->size(),
                          SQLITE_STATIC, SQLITE_UTF8);
    } else {
      sqlite3_bind_int64(statement.get(), ++index, std::get<std::int64_t>(value));
    }
  }
  int status = SQLITE_ROW;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (visit) visit(Row(statement.get()));
  }
  if (status != SQLITE_DONE) refuse();
}

void Database::refuse() const {
  if (sqlite3_errcode(handle_.get()) == SQLITE_BUSY) fail(path_, " is in use by another program");
  fail("cannot use ", path_, ": ", sqlite3_errmsg(handle_.get()));
}

}  // namespace vidette
