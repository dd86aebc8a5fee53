#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>

#include "util/owned.hpp"
#include "vidette/scene.hpp"

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace vidette {

/// By its name, or else by how it starts.
bool isRecordFile(const std::filesystem::path& path);

/// Reads a file of records in order, with flat memory. It may be compressed with gzip.
class RecordFile {
 public:
  /// `only`, if given, is the one source to read. Throws if it cannot be opened.
  RecordFile(std::string path, std::string only);

  /// Nothing at the end. Throws if the file holds no records, or only those with events.
  std::optional<Scene> next();
  /// How much of the file has been read.
  std::uint64_t offset() const;
  /// A sentence about the lines that could not be read. Empty if there were none.
  std::string damage() const;
  std::uint64_t damagedLines() const { return damagedLines_; }

 private:
  /// Where in `ahead_` a source's tracks were last named, counted from the file's start.
  struct Trail {
    std::pair<std::uint64_t, std::uint64_t> frame{};  ///< The latest generation and sequence.
    std::map<std::uint64_t, std::uint64_t> tracks{};
  };

  static void closeFile(gzFile_s* file);

  bool readLine();
  std::optional<Scene> readScene();
  void keepTracksAlive(const Scene& scene);
  void refuseIfSparse() const;

  std::string path_;
  std::string only_;
  Owned<gzFile_s, closeFile> file_;
  std::string line_;
  std::uint64_t lines_ = 0;
  std::uint64_t records_ = 0;
  std::uint64_t damagedLines_ = 0;
  std::string firstDamage_;
  std::string otherSource_;
  bool ended_ = false;

  std::deque<Scene> ahead_;
  std::size_t objectsAhead_ = 0;
  std::uint64_t given_ = 0;
  std::map<std::string, Trail> trails_;
};

}  // namespace vidette
