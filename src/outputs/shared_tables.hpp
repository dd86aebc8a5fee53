#pragma once

#include <functional>
#include <map>

#include "job/inputs.hpp"
#include "outputs/output_file.hpp"

namespace vidette {

/// The files that take the rows of several inputs. Use it from one thread at a time.
class SharedTables {
 public:
  /// Stands for all of one input's rows.
  using Checksum = std::uint64_t;

  explicit SharedTables(const std::vector<Input>& inputs);

  /// For an input that joins later. A file that is new to the job is replaced.
  void add(const Input& input);

  /// Of the rows that an earlier run left, by input id.
  std::map<std::string, Checksum> earlierChecksums() const;
  /// Makes the files keep the earlier rows of these inputs.
  void keep(std::vector<std::string> ids) { kept_ = std::move(ids); }

  /// The first call replaces the files, so that a run that cannot start leaves them alone.
  void open();
  /// Does nothing for an empty path.
  void write(const std::string& path, const std::string& id, const std::string& rows);
  Checksum checksumOf(const std::string& id) const {
    return checksums_.contains(id) ? checksums_.at(id) : 0;
  }

 private:
  struct Table {
    void start(const std::string& path);

    bool appends = false;
    std::string_view header{};  ///< Empty for JSON lines.
    std::optional<OutputFile> file{};
  };

  using Visit = std::function<void(const std::string& id, const std::string& row)>;

  void forEachEarlierRow(const std::string& path, const std::vector<std::string>& ids,
                         const Visit& visit) const;

  std::map<std::string, Table> tables_;
  std::vector<std::string> ids_;
  std::vector<std::string> kept_;
  std::map<std::string, Checksum> checksums_;
  bool open_ = false;
};

}  // namespace vidette
