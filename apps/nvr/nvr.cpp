#include "nvr/nvr.hpp"

#include <malloc.h>

#include <algorithm>

#include "nvr/api.hpp"
#include "nvr/listening.hpp"
#include "nvr/reloading.hpp"

namespace vidette::nvr {
namespace {

/// Each burst of frames leaves free pages in one of the C library's many arenas, which keeps them.
void giveBackFreeMemory(const std::stop_token& stop) {
  while (rest(stop, std::chrono::seconds(20))) malloc_trim(0);
}

NvrJob forService(NvrJob nvr, const std::string& url) {
  nvr.job.keepOpen = true;
  nvr.job.resume = false;
  nvr.job.outputs.append = true;
  // The page takes it from here: a link straight into the API would be refused as cross-site.
  if (nvr.job.outputs.link.empty() && !url.empty())
    nvr.job.outputs.link = url + "#/camera?id={source}&event_id={event}&time={from}";
  return nvr;
}

void reload(Service& service, Guard& guard, NvrJob job) {
  const std::string waiting = keepWhatNeedsRestart(*service.cameras.current().job, job);
  std::vector<NvrUser> users = usersOf(job);
  for (const std::string& note : job.notes) service.tell({Notice::Kind::Note, note});
  service.cameras.reload(std::move(job));
  guard.setUsers(std::move(users));
  service.tell({Notice::Kind::Note,
                "the job file was read again" +
                    (waiting.empty() ? "" : ". These take effect only at a restart: " + waiting)});
}

}  // namespace

bool run(const NvrJob& job, const std::function<void(const Notice&)>& tell,
         const std::function<void(const Running&)>& wait) {
  Guard guard(job, tell);
  std::optional<WebServer> server;
  std::string url = job.url;
  if (job.listen != "off") {
    const WebServer::Options options = listeningOf(job);
    guard.setPort(server.emplace(options).port());
    if (url.empty()) url = urlOf(options, server->port());
  }
  for (const std::string& note : job.notes) tell({Notice::Kind::Note, note});
  const std::jthread trimmer(giveBackFreeMemory);

  std::atomic<bool> failed = false;
  Service service(forService(job, url), [&](const Notice& notice) {
    if (notice.kind == Notice::Kind::Failure) failed = true;
    tell(notice);
  });
  Api api(service, guard);
  const std::shared_ptr<void> stopping(&server, [&](void* /*server*/) { server.reset(); });
  if (server)
    server->start({std::bind_front(&Api::admit, &api), std::bind_front(&Api::answer, &api)});
  // Models may take long to load, and a stop must not wait for that to close the recordings.
  Worker reloader(service.tell);
  wait(
      {url, [&](std::function<NvrJob()> load) {
         reloader.give(0, [&, load = std::move(load)] {
           try {
             reload(service, guard, forService(load(), url));
           } catch (const std::exception& error) {
             service.board.post(
                 {Notice::Kind::Failure,
                  std::string("reload failed, so the previous job keeps running: ") + error.what()},
                 NoticeBoard::Repeat::Always);
           }
         });
       }});
  service.cameras.stopRecording();  // First, whatever else may hang.
  return !failed || std::ranges::any_of(service.analysis.statuses(), [](const auto& entry) {
    return entry.second.inferences > 0;
  });
}

}  // namespace vidette::nvr
