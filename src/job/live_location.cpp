#include "job/live_location.hpp"

#include <filesystem>

#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

bool isCameraDevice(const std::string& location) {
  return location.starts_with("/dev/video") || location.starts_with("/dev/v4l/");
}

std::string firstWordOf(std::string_view text) {
  text = trim(text);
  return std::string(text.substr(0, text.find_first_of(" !\t\n")));
}

}  // namespace

bool LiveLocation::looksLikeOne(const std::string& location) {
  const std::string word = firstWordOf(location);
  const bool isElement = word.find_first_of("./") == std::string::npos;
  return Url::isOne(location) || isCameraDevice(location) || location.starts_with("mic:") ||
         location.starts_with("gst:") ||
         (isElement &&
          ((word.ends_with("src") && word != "src") || location.find(" ! ") != std::string::npos));
}

std::optional<LiveLocation> LiveLocation::of(const std::string& location) {
  std::error_code absent;
  if (isCameraDevice(location)) return LiveLocation{Kind::Camera, {}, location, location};
  if (!looksLikeOne(location) || std::filesystem::exists(location, absent)) return std::nullopt;
  if (location.starts_with("mic:")) {
    const std::string device = location.substr(location.starts_with("mic://") ? 6 : 4);
    return LiveLocation{Kind::Microphone, {}, device, device.empty() ? "mic" : "mic:" + device};
  }
  if (!Url::isOne(location)) {
    const std::string fragment = location.substr(location.starts_with("gst:") ? 4 : 0);
    return LiveLocation{Kind::Fragment, {}, fragment, firstWordOf(fragment)};
  }
  const Url url = Url::parse(location);
  if (url.scheme == "v4l2") return LiveLocation{Kind::Camera, {}, url.rest, url.rest};
  const bool rtsp = url.scheme.starts_with("rtsp");
  if (url.host.empty() && (rtsp || url.scheme.starts_with("http")))
    fail<UsageError>("an input's URL has no host");
  const bool hidesLogin = url.user.empty() && url.rest.find('@') != std::string::npos;
  return LiveLocation{rtsp ? Kind::Rtsp : Kind::OtherUrl, url, "",
                      withoutSecrets(hidesLogin ? location : url.withoutLogin())};
}

std::string LiveLocation::censored(std::string message) const {
  const std::string& password = url.password;
  constexpr std::size_t kTelling = 4;  // Hiding a shorter one would garble the words that hold it.
  for (std::size_t at = 0;
       password.size() >= kTelling && (at = message.find(password, at)) != std::string::npos;
       at += 3)
    message.replace(at, password.size(), "***");
  return withoutSecrets(message);
}

}  // namespace vidette
