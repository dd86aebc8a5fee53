#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "vidette/error.hpp"

namespace vidette {

/// The reader at the other end of a pipe has gone, as `head` does.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

/// The reader of a pipe took nothing for as long as we would wait.
class StalledPipe : public Error {
 public:
  using Error::Error;
};

/// An unbuffered text file, so that whatever ends the process, it holds whole lines.
class OutputFile {
 public:
  enum class Mode : std::uint8_t {
    Replace,
    Append,
    Share,  ///< Append, and let others who share it do so too.
  };

  /// Asked while a pipe's reader takes nothing, with the seconds that this has lasted.
  using GivesUp = std::function<bool(double seconds)>;

  /// "-" is standard output. Missing folders are created. Throws if another run writes the file.
  OutputFile(std::string path, Mode mode, GivesUp givesUp = {});
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Writes all of the lines, or throws and takes back what it wrote of them.
  void write(std::string_view lines);
  /// Whether nothing comes before what is written next.
  bool isEmpty() const;
  void clear();
  /// Gives messages the name that the file has been given.
  void rename(std::string path) { path_ = std::move(path); }

 private:
  void open();
  void dropTornLine();
  void awaitReader() const;

  std::string path_;
  GivesUp givesUp_;
  int descriptor_ = -1;
  bool regular_ = false;
  bool mayBeTorn_ = false;
};

/// Creates the folder that a file will be in.
void createParentFolder(const std::string& path);

/// Throws if a file could plainly not be written. It creates nothing.
void requireWritable(const std::string& path);

}  // namespace vidette
