#include "outputs/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "util/fail.hpp"

namespace vidette {
namespace {

[[noreturn]] void refuse(const std::string& path, int error) {
  if (error == EPIPE) fail<ClosedPipe>("the reader of ", path, " has gone");
  fail("cannot write ", path, ": ", std::generic_category().message(error));
}

int openOutput(const std::string& path, OutputFile::Mode mode) {
  if (path == "-") return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  createParentFolder(path);
  const int replace = mode == OutputFile::Mode::Replace ? O_TRUNC : 0;
  return open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | replace, 0666);
}

}  // namespace

void createParentFolder(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) fail("cannot create the folder ", folder.string(), ": ", error.message());
}

OutputFile::OutputFile(std::string path, Mode mode)
    : path_(std::move(path)), descriptor_(openOutput(path_, mode)) {
  if (descriptor_ < 0) refuse(path_, errno);
  if (path_ == "-") path_ = "standard output";
}

OutputFile::~OutputFile() {
  close(descriptor_);
}

void OutputFile::write(std::string_view lines) {
  for (std::size_t done = 0; done < lines.size();) {
    const ssize_t count = ::write(descriptor_, lines.data() + done, lines.size() - done);
    if (count >= 0) {
      done += static_cast<std::size_t>(count);
    } else if (const int error = errno; error != EINTR) {
      if (done > 0) {
        // This fails on a pipe, where nothing can be taken back.
        [[maybe_unused]] const int result =
            ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_CUR) - static_cast<off_t>(done));
      }
      refuse(path_, error);
    }
  }
}

}  // namespace vidette
