#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "vidette/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace vidette {

class DamagedDatabase : public Error {
 public:
  using Error::Error;
};

/// A connection to a SQLite file. Use it from one thread at a time.
class Database {
 public:
  using Blob = std::span<const std::uint8_t>;
  using Value = std::variant<std::monostate, std::int64_t, double, std::string_view, Blob>;

  enum class Access : std::uint8_t {
    Alone,  ///< Throws if another connection has the file.
    Write,  ///< Beside readers.
    Read,
  };

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    std::int64_t integer(int column) const;
    std::string text(int column) const;
    /// They last as long as the row.
    std::vector<Value> values() const;

   private:
    sqlite3_stmt* statement_;
  };

  static Blob blobOf(std::string_view bytes) {
    return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
  }

  /// Creates the file, unless it only reads.
  explicit Database(std::string path, Access access = Access::Alone);

  const std::string& path() const { return path_; }
  /// Runs one statement, with a value for each '?'. Errors name the file.
  void run(const char* sql, const std::vector<Value>& values = {},
           const std::function<void(const Row&)>& visit = {});
  /// The first column of the last row. 0 if there is none.
  std::int64_t integer(const char* sql, const std::vector<Value>& values = {});
  void runScript(const std::string& sql);
  /// All that `body` does, or nothing if it throws.
  void transact(const std::function<void()>& body);
  /// Closing then touches no file by its name, which may lead to another database by now.
  void abandon();

 private:
  std::shared_ptr<sqlite3_stmt> prepare(const char* sql);
  [[noreturn]] void refuse() const;

  std::string path_;
  std::shared_ptr<sqlite3> handle_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>, std::less<>> statements_;
};

}  // namespace vidette
