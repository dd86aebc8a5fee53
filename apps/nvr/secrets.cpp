#include "nvr/secrets.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "vidette/error.hpp"

namespace vidette::nvr {
namespace {

using Bits256 = std::array<unsigned char, 32>;

std::string hexOf(const Bits256& bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

}  // namespace

std::string digestOf(const std::string& text) {
  Bits256 digest{};
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw Error("OpenSSL cannot compute SHA-256");
  return hexOf(digest);
}

std::string randomToken() {
  Bits256 bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error("OpenSSL has no random numbers");
  return hexOf(bytes);
}

std::string fromBase64(const std::string& text) {
  std::string bytes(text.size(), 0);
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()),
                                   static_cast<int>(text.size()));
  const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  return bytes.substr(0, std::max(size - padding, 0));
}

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
