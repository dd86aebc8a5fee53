#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "vidette/error.hpp"

namespace vidette {

/// The reader at the other end of a pipe has gone, as `head` does.
class ClosedPipe : public Error {
 public:
  using Error::Error;
};

/// An unbuffered text file, so that whatever ends the process, it holds whole lines.
class OutputFile {
 public:
  enum class Mode : std::uint8_t { Replace, Append };

  /// "-" is standard output. Missing folders are created.
  OutputFile(std::string path, Mode mode);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Writes all of the lines, or throws and takes back what it wrote of them.
  void write(std::string_view lines);

 private:
  std::string path_;
  int descriptor_;
};

/// Creates the folder that a file will be in.
void createParentFolder(const std::string& path);

}  // namespace vidette
