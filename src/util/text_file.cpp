#include "util/text_file.hpp"

#include <glib.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <optional>

#include "util/fail.hpp"
#include "util/file_stamps.hpp"
#include "util/owned.hpp"

namespace vidette {
namespace {

const char* encodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0)) {
    return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
  }
  return g_utf8_validate_len(bytes.data(), bytes.size(), nullptr) ? nullptr : "WINDOWS-1252";
}

std::optional<std::string> toUtf8(std::string bytes) {
  const char* encoding = encodingOf(bytes);
  if (encoding == nullptr) return bytes;
  gsize length = 0;
  const Owned<char, g_free> text(g_convert(bytes.data(), static_cast<gssize>(bytes.size()), "UTF-8",
                                           encoding, nullptr, &length, nullptr));
  if (!text) return std::nullopt;
  return std::string(text.get(), length);
}

std::string withUnixLineEnds(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  char previous = 0;
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') result += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return result;
}

}  // namespace

void requireFile(const std::filesystem::path& path, std::string_view role) {
  ReadLog::add(path);
  if (access(path.c_str(), R_OK) != 0) {
    const int error = errno;
    fail("cannot read the ", role, " ", path.string(), ": ", g_strerror(error));
  }
  if (!std::filesystem::is_regular_file(path)) {
    fail("the ", role, " ", path.string(), " is ",
         std::filesystem::is_directory(path) ? "a folder" : "a device or a pipe", ", not a file");
  }
}

std::string readStart(const std::filesystem::path& path, std::size_t count) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes(count, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(count));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

std::string readTextFile(const std::filesystem::path& path, std::string_view role,
                         std::size_t maxBytes) {
  requireFile(path, role);
  const std::size_t size = std::filesystem::file_size(path);
  if (size > maxBytes) {
    fail("the ", role, " ", path.string(), " has ", size, " bytes; the limit is ",
         maxBytes / kMebibyte, " MiB");
  }
  return decodeText(readStart(path, size), concat("the ", role, " ", path.string()));
}

std::string decodeText(std::string bytes, std::string_view origin) {
  const std::optional<std::string> text = toUtf8(std::move(bytes));
  if (!text || text->find('\0') != std::string::npos)
    fail(origin, " is not text. Save it as UTF-8.");
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return withUnixLineEnds(std::string_view(*text).substr(
      text->starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

}  // namespace vidette
