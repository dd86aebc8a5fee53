#include "util/partial_file.hpp"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include <fstream>

#include "util/fail.hpp"

namespace vidette {

PartialFile::PartialFile(std::filesystem::path target)
    : target_(std::move(target)),
      path_(concat(target_.string(), ".", getpid(), "-", g_random_int(), ".partial")) {
  std::error_code error;
  if (target_.has_parent_path()) std::filesystem::create_directories(target_.parent_path(), error);
  if (error) fail("cannot create ", target_.parent_path().string(), ": ", error.message());
}

PartialFile::~PartialFile() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

void PartialFile::commit() {
  // Synced first, or a power cut could leave the final name on an empty file.
  if (const int file = open(path_.c_str(), O_RDONLY | O_CLOEXEC); file >= 0) {
    fsync(file);
    close(file);
  }
  std::filesystem::rename(path_, target_);
}

void writeWholeFile(const std::filesystem::path& target, std::string_view bytes) {
  PartialFile partial(target);
  if (!(std::ofstream(partial.path(), std::ios::binary) << bytes << std::flush)) {
    fail("cannot write ", target.string(), ": ", g_strerror(errno));
  }
  partial.commit();
}

}  // namespace vidette
