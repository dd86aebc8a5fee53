#include "model/catalog/download.hpp"

#include <curl/curl.h>
#include <glib.h>

#include <array>
#include <chrono>
#include <fstream>
#include <optional>
#include <thread>

#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/partial_file.hpp"

namespace vidette {
namespace {

constexpr curl_off_t kMaxBytes = curl_off_t{8} << 30;
constexpr long kConnectSeconds = 15;
constexpr long kStallSeconds = 120;
constexpr curl_off_t kMostWaitSeconds = 60;
constexpr int kRetries = 3;

struct Sink {
  std::ofstream file;
  Owned<GChecksum, g_checksum_free> checksum{g_checksum_new(G_CHECKSUM_SHA256)};

  static std::size_t write(char* bytes, std::size_t /*one*/, std::size_t count, void* data) {
    auto& sink = *static_cast<Sink*>(data);
    g_checksum_update(sink.checksum.get(), reinterpret_cast<guchar*>(bytes),
                      static_cast<gssize>(count));
    return sink.file.write(bytes, static_cast<std::streamsize>(count)) ? count : 0;
  }
};

/// Gives how long to wait, if the server is busy and `mayRetry`. Else nothing, or it throws.
std::optional<std::chrono::seconds> transfer(const RemoteFile& remote, Sink& sink, bool mayRetry) {
  const std::string& url = remote.url;
  const Owned<CURL, curl_easy_cleanup> curl(curl_easy_init());
  std::array<char, CURL_ERROR_SIZE> detail{};
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(curl.get(), option, value);
  };
  set(CURLOPT_URL, url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, "vidette/" VIDETTE_VERSION);
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  set(CURLOPT_MAXFILESIZE_LARGE, kMaxBytes);
  set(CURLOPT_ERRORBUFFER, detail.data());
  set(CURLOPT_WRITEFUNCTION, &Sink::write);
  set(CURLOPT_WRITEDATA, &sink);
  if (!remote.token.empty()) {
    set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    set(CURLOPT_XOAUTH2_BEARER, remote.token.c_str());
  }
  // The curl program honours these, but the library does not. Company proxies need them.
  for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const char* bundle = g_getenv(variable)) set(CURLOPT_CAINFO, bundle);
  }
  const CURLcode code = curl_easy_perform(curl.get());
  if (code == CURLE_OK || code == CURLE_WRITE_ERROR) return std::nullopt;
  long status = 0;
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl.get(), CURLINFO_RETRY_AFTER, &seconds);
  if (mayRetry && (status == 408 || status == 429 || status >= 500) && seconds <= kMostWaitSeconds)
    return std::chrono::seconds(seconds);
  fail<DownloadError>("cannot download ", url, ": ",
                      detail[0] != 0 ? detail.data() : curl_easy_strerror(code),
                      status == 401 || status == 403 ? remote.ifDenied : "");
}

}  // namespace

void download(const RemoteFile& remote, const std::filesystem::path& target) {
  PartialFile partial(target);
  Sink sink{std::ofstream(partial.path(), std::ios::binary)};
  for (int attempt = 0; sink.file; ++attempt) {
    const std::optional<std::chrono::seconds> wait = transfer(remote, sink, attempt < kRetries);
    if (!wait) break;
    std::this_thread::sleep_for(std::max(*wait, std::chrono::seconds(1 << attempt)));
  }
  sink.file.close();
  if (!sink.file) fail("cannot write to ", target.parent_path().string(), ": ", g_strerror(errno));
  const std::string found = g_checksum_get_string(sink.checksum.get());
  if (!remote.sha256.empty() && found != remote.sha256) {
    fail<DownloadError>(remote.url, " has the SHA-256 ", found, "; expected ", remote.sha256);
  }
  partial.commit();
}

}  // namespace vidette
