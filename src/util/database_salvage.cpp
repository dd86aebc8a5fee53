#include "util/database_salvage.hpp"

#include <algorithm>

#include "util/fail.hpp"

namespace vidette {
namespace {

std::string quotedName(const std::string& name) {
  std::string text = "\"";
  for (const char letter : name) text.append(letter == '"' ? 2 : 1, letter);
  return text + '"';
}

void insertRow(Database& database, const std::string& table,
               const std::vector<Database::Value>& values) {
  std::string sql = "REPLACE INTO " + table + " VALUES (?";
  for (std::size_t i = 1; i < values.size(); ++i) sql += ", ?";
  try {
    database.run((sql + ")").c_str(), values);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is garbled, or its parent is lost.
  }
}

/// Indexes are not read, since they can be made again. Damage is leapt over in growing strides.
void copyRows(Database& damaged, Database& fresh, const std::string& table) {
  constexpr std::int64_t kBeyondAll = std::int64_t{1} << 60;
  const std::string select = concat("SELECT *, rowid FROM ", table,
                                    " NOT INDEXED WHERE rowid > ? ORDER BY rowid LIMIT 1000");
  std::int64_t after = 0;
  std::int64_t stride = 1;
  for (bool more = true; more && after < kBeyondAll;) {
    more = false;
    fresh.transact([&] {
      try {
        damaged.run(select.c_str(), {after}, [&](const Database::Row& row) {
          std::vector<Database::Value> values = row.values();
          values.pop_back();
          insertRow(fresh, table, values);
          after = std::clamp(row.integer(static_cast<int>(values.size())), after + 1, kBeyondAll);
          stride = 1;
          more = true;
        });
      } catch (const DamagedDatabase&) {
        after += stride;
        stride += stride / 8 + 1;
        more = true;
      }
    });
  }
}

}  // namespace

void salvage(Database& damaged, Database& fresh, const std::string& vital) {
  std::vector<std::string> tables;
  try {
    fresh.transact([&] {
      damaged.run(
          ("SELECT * FROM " + quotedName(vital)).c_str(), {},
          [&](const Database::Row& row) { insertRow(fresh, quotedName(vital), row.values()); });
      damaged.run(
          "SELECT type, name, sql FROM sqlite_master "
          "WHERE sql NOT NULL AND name NOT LIKE 'sqlite%' AND tbl_name != ? ORDER BY rowid",
          {vital}, [&](const Database::Row& row) {
            fresh.runScript(row.text(2));
            if (row.text(0) == "table") tables.push_back(row.text(1));
          });
    });
  } catch (const Error&) {
    return;
  }
  // First, so that no id of a lost row is given again.
  tables.insert(tables.begin(), "sqlite_sequence");
  for (const std::string& table : tables) {
    try {
      copyRows(damaged, fresh, quotedName(table));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the others may still be saved.
    }
  }
}

}  // namespace vidette
