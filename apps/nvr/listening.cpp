#include "nvr/listening.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace vidette::nvr {

bool isLoopback(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "::1" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

WebServer::Options listeningOf(const NvrJob& job) {
  WebServer::Options options{"127.0.0.1", -1, job.tlsCertificate, job.tlsKey};
  const std::string& text = job.listen;
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos && colon > 0) options.host = text.substr(0, colon);
  if (options.host.starts_with('[')) options.host = options.host.substr(1, options.host.size() - 2);
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + (colon + 1), end, options.port).ptr != end ||
      options.port < 0 || options.port > UINT16_MAX)
    throw UsageError("cannot listen on '" + text + "'; expected [HOST:]PORT or off");
  if (const std::size_t path = job.url.find('/', job.url.find("//") + 2); path != std::string::npos)
    options.prefix = job.url.substr(path, job.url.size() - path - 1);
  return options;
}

std::string urlOf(const WebServer::Options& options, int port) {
  std::string host = options.host;
  if (std::array<char, 256> name{};
      (host == "0.0.0.0" || host == "::") && gethostname(name.data(), name.size() - 1) == 0)
    host = name.data();
  if (host.find(':') != std::string::npos) host = "[" + host + "]";
  return (options.certificate.empty() ? "http://" : "https://") + host + ":" +
         std::to_string(port) + "/";
}

std::vector<NvrUser> usersOf(const NvrJob& job) {
  if (job.listen == "off") return {};
  if (job.user.empty() != job.password.empty() || job.user.find(':') != std::string::npos)
    throw UsageError("a login needs both nvr.user, without a colon, and nvr.password");
  std::vector<NvrUser> users = job.users;
  if (std::ranges::count(users, job.user, &NvrUser::name) > 0)
    throw UsageError("'" + job.user + "' is both nvr.user and one of nvr.users");
  if (!job.user.empty()) users.push_back({job.user, job.password});
  if (const std::string host = listeningOf(job).host; users.empty() && !isLoopback(host))
    throw UsageError("listening on " + host + " needs a login. Set nvr.user and nvr.password.");
  return users;
}

}  // namespace vidette::nvr
