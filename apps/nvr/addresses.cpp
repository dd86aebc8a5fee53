#include "nvr/addresses.hpp"

#include "nvr/json_members.hpp"
#include "nvr/secrets.hpp"

namespace vidette::nvr {
namespace {

constexpr std::size_t kMaxAddressBytes = 2048;

/// Phones begin what is typed with a capital.
std::string withSmallScheme(std::string address) {
  for (char& letter : address) {
    if (letter == ':') break;
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return address;
}

bool hasScheme(const std::string& address, std::initializer_list<std::string> schemes) {
  return std::ranges::any_of(schemes, [&](const std::string& scheme) {
    return address.starts_with(scheme + "://") || address.starts_with(scheme + "s://");
  });
}

/// With its '@'. It is all that a camera's status leaves out.
std::string loginIn(const std::string& address) {
  const std::size_t scheme = address.find("://");
  const std::size_t at = address.rfind('@');
  if (scheme == std::string::npos || at == std::string::npos || at < scheme) return "";
  return address.substr(scheme + 3, at - scheme - 2);
}

std::string hostOfStream(const std::string& address) {
  const std::string rest = address.substr(address.find("://") + 3 + loginIn(address).size());
  return rest.substr(0, rest.starts_with('[') ? rest.find(']') : rest.find_first_of(":/?"));
}

std::string keyOfDestination(const std::string& url) {
  static const std::string kSalt = randomToken();  // Else a viewer could try out passwords.
  return digestOf(kSalt + url).substr(0, 16);
}

std::string newDestinationIn(const Json& value) {
  std::string url = withSmallScheme(textIn("publish", value, kMaxAddressBytes));
  const bool webhook = hasScheme(url, {"http"});
  if (!webhook && !hasScheme(url, {"mqtt", "kafka", "redis"}))
    refuseMember("publish", "must start with https://, http://, mqtt://, kafka:// or redis://");
  const std::string options = url.substr(std::min(url.find('#'), url.size()));
  const bool onlyFormat =
      options.starts_with("#format=") && std::ranges::all_of(options.substr(8), [](char letter) {
        return letter >= 'a' && letter <= 'z';
      });
  if (!(options.empty() || onlyFormat) || (!webhook && url.find('?') != std::string::npos))
    refuseMember("publish",
                 "can have only the option #format= here. The others name files and variables, so "
                 "they belong in the job file. In a password, write # as %23 and ? as %3F.");
  return url;
}

}  // namespace

std::string streamIn(const std::string& key, const Json& value) {
  std::string location = withSmallScheme(textIn(key, value, kMaxAddressBytes));
  if (!hasScheme(location, {"rtsp", "rtspu", "rtmp"}))
    refuseMember(key,
                 "must start with rtsp:// or rtmp://. Other kinds can be given in the job file.");
  if (location.find("=***") != std::string::npos)
    refuseMember(key, "has *** where a secret was hidden. Type the secret again.");
  return location;
}

bool hasLogin(const std::string& address) {
  return !loginIn(address).empty();
}

std::string withLoginOf(const std::string& earlier, std::string address, std::optional<bool> keep) {
  if (hasLogin(earlier) && !hasLogin(address) &&
      keep.value_or(hostOfStream(earlier) == hostOfStream(address)))
    address.insert(address.find("://") + 3, loginIn(earlier));
  return address;
}

Json jsonOfDestination(const std::string& url) {
  return {{"name", describeDestination(url)}, {"key", keyOfDestination(url)}};
}

std::string destinationIn(const Json& value, const std::vector<std::string>& known) {
  if (!value.contains("key")) return newDestinationIn(value);
  const auto url = std::ranges::find(known, textIn("key", value["key"]), keyOfDestination);
  if (url == known.end())
    throw Conflict("a destination has changed, or the NVR has restarted, since this was loaded");
  return *url;
}

std::vector<std::string> destinationsOf(const Job& job, const std::vector<NvrCamera>& cameras) {
  std::vector<std::string> urls;
  const auto add = [&](const Outputs& outputs, const Site& site) {
    std::vector<std::string> own = outputs.publish;
    for (const Rule& rule : site.rules) std::ranges::copy(rule.publish, std::back_inserter(own));
    for (const std::string& url : own) {
      if (std::ranges::count(urls, url) == 0) urls.push_back(url);
    }
  };
  add(job.outputs, job.site);
  for (const NvrCamera& camera : cameras) add(camera.source.outputs, camera.source.site);
  return urls;
}

}  // namespace vidette::nvr
