#include "nvr/secrets.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>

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

}  // namespace vidette::nvr
