#include "nvr/private_file.hpp"

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>

#include "vidette/error.hpp"

namespace vidette::nvr {

std::string readPrivateFile(const std::string& path) {
  constexpr std::size_t kMaxBytes = 32 << 20;
  if (!std::filesystem::exists(path)) return "";
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("cannot read " + path + ": " + std::strerror(errno));
  if (std::filesystem::file_size(path) > kMaxBytes)
    throw UsageError(path + " is larger than 32 MiB");
  return {std::istreambuf_iterator<char>(file), {}};
}

void writePrivateFile(const std::string& path, const std::string& text) {
  std::string partial = path + ".XXXXXX";
  const int file = mkstemp(partial.data());
  const bool saved = file >= 0 && write(file, text.data(), text.size()) == std::ssize(text) &&
                     fsync(file) == 0 && rename(partial.c_str(), path.c_str()) == 0;
  const std::string reason = std::strerror(errno);
  if (file >= 0) close(file);
  if (saved) return;
  unlink(partial.c_str());
  throw Error("cannot write " + path + ": " + reason);
}

}  // namespace vidette::nvr
