#pragma once

#include <array>
#include <filesystem>
#include <mutex>
#include <optional>

#include "util/database.hpp"
#include "util/notice.hpp"

namespace vidette {

/// The catalog's SQLite file: its schema and its connections. Any thread may use it.
class CatalogFile {
 public:
  using Use = std::function<void(Database&)>;

  /// With `notify` it writes, is opened by connect(), and is mended whenever it proves damaged.
  /// Without, it is open for reading at once.
  CatalogFile(const std::filesystem::path& folder, Notify notify);
  ~CatalogFile();
  CatalogFile(const CatalogFile&) = delete;
  CatalogFile& operator=(const CatalogFile&) = delete;

  const std::string& path() const { return path_; }
  /// Opens or creates it if that is needed, or throws. Returns how often it has been opened.
  std::uint64_t connect();
  void disconnect();

  // These throw while it is not open. The first two call `use` again after mending the file.
  void write(const Use& use);
  void read(const Use& use);
  /// For the application's queries, which may be long.
  void readApart(const Use& use);

  /// If the file is not open, they run when it is.
  void extend(const std::string& name, const std::vector<std::string>& migrations);
  /// Gives back the pages of deleted rows. Returns the most that its files now take.
  std::int64_t compact();

 private:
  struct Connections;
  enum Role : std::uint8_t { Writer, Reader, LongReader };

  void run(Role role, const Use& use);
  std::shared_ptr<Connections> current();
  // These need `mutex_`.
  void open(Database* damaged);
  void mend(Database* damaged);

  const std::string path_;
  const Notify notify_;

  std::mutex mutex_;  ///< Guards what follows.
  std::shared_ptr<Connections> connections_;
  std::string problem_ = "its folder is unavailable";
  std::uint64_t openings_ = 0;
  std::optional<std::int64_t> mendedNs_;
  std::vector<std::pair<std::string, std::vector<std::string>>> schemas_;
};

}  // namespace vidette
