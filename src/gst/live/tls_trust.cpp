#include "gst/live/tls_trust.hpp"

#include <algorithm>
#include <filesystem>

#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

std::string fingerprintOf(GTlsCertificate* certificate) {
  GByteArray* der = nullptr;
  g_object_get(certificate, "certificate", &der, nullptr);
  const Owned<GByteArray, g_byte_array_unref> owned(der);
  return sha256Of({reinterpret_cast<const char*>(der->data), der->len});
}

/// Browsers and OpenSSL show it in capitals, with colons or spaces, and some with a label.
std::string plainFingerprint(const std::string& written) {
  constexpr std::size_t kDigits = 64;
  std::string digits = lowercase(written.substr(written.find('=') + 1));
  if (digits.starts_with("sha256:")) digits.erase(0, 7);
  std::erase_if(digits, [](char letter) { return letter == ':' || letter == ' '; });
  if (!written.empty() && (digits.size() != kDigits ||
                           digits.find_first_not_of("0123456789abcdef") != std::string::npos))
    fail<UsageError>("the fingerprint is '", excerpt(written),
                     "'; expected the 64 hexadecimal digits of a certificate's SHA-256");
  return digits;
}

std::vector<std::string> fingerprintsIn(const std::filesystem::path& file) {
  constexpr std::uintmax_t kMaxBytes = 4 << 20;
  std::vector<std::string> found;
  std::error_code unreadable;
  // This also refuses devices and pipes, which have no size.
  if (std::filesystem::file_size(file, unreadable) <= kMaxBytes) {
    GList* all = g_tls_certificate_list_new_from_file(file.c_str(), nullptr);
    for (const GList* item = all; item != nullptr; item = item->next)
      found.push_back(fingerprintOf(G_TLS_CERTIFICATE(item->data)));
    g_list_free_full(all, g_object_unref);
  }
  if (found.empty())
    fail<UsageError>("cannot read a certificate from the CA file ", file.string(),
                     "; expected a PEM file");
  return found;
}

}  // namespace

TlsTrust::TlsTrust(const Url& url, const LiveSettings& settings)
    : host_(url.host), fingerprint_(plainFingerprint(settings.fingerprint)) {
  if (settings.caFile.empty()) return;
  const std::filesystem::path file = std::filesystem::absolute(settings.caFile);
  listed_ = fingerprintsIn(file);
  authorities_.reset(g_tls_file_database_new(file.c_str(), nullptr));
}

bool TlsTrust::accepts(GTlsCertificate* certificate, GTlsCertificateFlags faults) {
  // A camera's own certificate seldom names the address that it is reached at.
  const std::string seen = fingerprintOf(certificate);
  if (fingerprint_.empty() ? std::ranges::count(listed_, seen) > 0 : seen == fingerprint_)
    return true;
  if (authorities_ && fingerprint_.empty()) {
    const Owned<GSocketConnectable, g_object_unref> identity(
        g_network_address_new(host_.c_str(), 0));
    faults = g_tls_database_verify_chain(authorities_.get(), certificate,
                                         G_TLS_DATABASE_PURPOSE_AUTHENTICATE_SERVER, identity.get(),
                                         nullptr, G_TLS_DATABASE_VERIFY_NONE, nullptr, nullptr);
    if (faults == 0) return true;
  }
  std::string why = "is not trusted";
  if (!fingerprint_.empty()) {
    why = "does not have the fingerprint that was given";
  } else if ((faults & G_TLS_CERTIFICATE_UNKNOWN_CA) != 0) {
    why += authorities_ ? ": it is not signed by the given CA"
                        : ": it is self-signed, or signed by an unknown CA";
  } else if ((faults & G_TLS_CERTIFICATE_BAD_IDENTITY) != 0) {
    why += ": it was not issued for " + host_;
  } else if ((faults & (G_TLS_CERTIFICATE_EXPIRED | G_TLS_CERTIFICATE_NOT_ACTIVATED)) != 0) {
    why += ": it has expired, or is not valid yet";
  }
  const std::scoped_lock lock(mutex_);
  refusal_ = concat("the camera's TLS certificate ", why, ". Its SHA-256 fingerprint is ", seen,
                    ". To trust it, set fingerprint to that, or ca to its CA's file.");
  return false;
}

std::string TlsTrust::refusal() const {
  const std::scoped_lock lock(mutex_);
  return refusal_;
}

}  // namespace vidette
