#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace vidette {

/// A SQLite file that only this process has open. Use it from one thread at a time.
class Database {
 public:
  using Value = std::variant<std::int64_t, std::string_view>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    std::int64_t integer(int column) const;
    std::string text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// Creates the file. Throws if another process has it.
  explicit Database(std::string path);

  /// Runs one statement, with a value for each '?'. Errors name the file.
  void run(const char* sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& visit = {});

 private:
  [[noreturn]] void refuse() const;

  std::string path_;
  std::shared_ptr<sqlite3> handle_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>, std::less<>> statements_;
};

}  // namespace vidette
