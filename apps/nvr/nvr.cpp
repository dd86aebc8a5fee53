#include "nvr/nvr.hpp"

#include <malloc.h>

#include <algorithm>
#include <charconv>

#include "nvr/api.hpp"
#include "nvr/guard.hpp"

namespace vidette::nvr {
namespace {

struct Address {
  std::string host = "127.0.0.1";
  int port = -1;
};

Address addressOf(const NvrJob& job) {
  Address address;
  const std::string& text = job.listen;
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos && colon > 0) address.host = text.substr(0, colon);
  if (address.host.starts_with('[')) address.host = address.host.substr(1, address.host.size() - 2);
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data() + (colon + 1), end, address.port).ptr != end ||
      address.port < 0 || address.port > UINT16_MAX)
    throw UsageError("cannot listen on '" + text + "'; expected [HOST:]PORT or off");
  if (job.user.empty() != job.password.empty() || job.user.find(':') != std::string::npos)
    throw UsageError("a login needs both nvr.user, without a colon, and nvr.password");
  if (job.password.empty() && !isLoopback(address.host))
    throw UsageError("listening on " + address.host +
                     " needs a login. Set nvr.user and nvr.password.");
  return address;
}

/// Each burst of frames leaves free pages in one of the C library's many arenas, which keeps them.
void giveBackFreeMemory(const std::stop_token& stop) {
  while (rest(stop, std::chrono::seconds(20))) malloc_trim(0);
}

}  // namespace

bool run(const NvrJob& job, const std::function<void(const Notice&)>& tell,
         const std::function<void(const std::string& url)>& wait) {
  std::optional<WebServer> server;
  std::string url;
  if (job.listen != "off") {
    const auto [host, port] = addressOf(job);
    const std::string name = host.find(':') != std::string::npos ? "[" + host + "]" : host;
    url = "http://" + name + ":" + std::to_string(server.emplace(host, port).port()) + "/";
  }
  for (const std::string& note : job.notes) tell({Notice::Kind::Note, note});
  const std::jthread trimmer(giveBackFreeMemory);

  std::atomic<bool> failed = false;
  Service service(job, [&](const Notice& notice) {
    if (notice.kind == Notice::Kind::Failure) failed = true;
    tell(notice);
  });
  Guard guard(job.user, job.password);
  Api api(service);
  const std::shared_ptr<void> stopping(&server, [&](void* /*server*/) { server.reset(); });
  if (server)
    server->start(
        {std::bind_front(&Guard::refusalOf, &guard), std::bind_front(&Api::answer, &api)});
  wait(url);
  service.cameras.stopRecording();  // First, whatever else may hang.
  return !failed || std::ranges::any_of(service.analysis.statuses(), [](const auto& entry) {
    return entry.second.inferences > 0;
  });
}

}  // namespace vidette::nvr
