#include "rtsp/media_server.hpp"

#include <arpa/inet.h>
#include <glib.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "job/checks.hpp"
#include "rtsp/open_ports.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/owned.hpp"
#include "util/retry.hpp"
#include "util/text.hpp"
#include "util/threads.hpp"

namespace vidette {
namespace {

int freePort() {
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const bool bound = descriptor >= 0 && bind(descriptor, generic, size) == 0 &&
                     getsockname(descriptor, generic, &size) == 0;
  if (descriptor >= 0) close(descriptor);
  if (!bound) fail("there is no free port");
  return ntohs(address.sin_port);
}

std::string randomPassword() {
  std::string bytes(32, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) fail("the system gives no random numbers");
  return sha256Of(bytes);
}

/// A process that ends with this object, or with the thread that made it.
class Child {
 public:
  Child(std::vector<std::string> arguments, std::vector<std::string> environment) {
    const auto pointersTo = [](std::vector<std::string>& words) {
      std::vector<char*> pointers;
      for (std::string& word : words) pointers.push_back(word.data());
      pointers.push_back(nullptr);
      return pointers;
    };
    const auto setUp = [](void* parent) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != *static_cast<pid_t*>(parent)) _exit(1);
      setpgid(0, 0);  // Ctrl-C is for the parent, which has streams to finish.
      dup2(STDOUT_FILENO, STDERR_FILENO);
    };
    pid_t parent = getpid();
    GError* error = nullptr;
    g_spawn_async_with_pipes(nullptr, pointersTo(arguments).data(), pointersTo(environment).data(),
                             G_SPAWN_DO_NOT_REAP_CHILD, setUp, &parent, &id_, nullptr, &output_,
                             nullptr, &error);
    if (const Owned<GError, g_error_free> owned{error}) fail(error->message);
  }

  ~Child() {
    kill(id_, SIGKILL);
    while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
    close(output_);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  int id() const { return id_; }

  /// What it prints within a moment. Nothing once it has ended.
  std::optional<std::string> read() const {
    pollfd wanted{output_, POLLIN, 0};
    if (poll(&wanted, 1, 50) <= 0) return "";
    std::array<char, 4096> bytes{};
    const ssize_t count = ::read(output_, bytes.data(), bytes.size());
    return count > 0 ? std::optional(std::string(bytes.data(), count)) : std::nullopt;
  }

 private:
  GPid id_ = 0;
  int output_ = -1;
};

class UnwantedPort : public Error {
 public:
  using Error::Error;
};

/// New versions bring new protocols, which are on unless they are turned off by name.
void refuseOtherPorts(const Child& child, int wanted) {
  std::vector<std::string> ports = openPortsOf(child.id());
  std::erase(ports, concat("tcp ", wanted));
  if (!ports.empty())
    fail<UnwantedPort>(MediaServer::program(), " opened ports that were not asked for (",
                       join(ports), "), so it was stopped. Turn their protocols off in ",
                       (dataFolder() / "mediamtx.yml").string());
}

}  // namespace

std::string MediaServer::program() {
  const Owned<char, g_free> found(g_find_program_in_path("mediamtx"));
  if (found) return found.get();
  for (const std::string& file :
       {(helperFolder() / "mediamtx").string(), std::string(VIDETTE_MEDIAMTX)}) {
    if (g_file_test(file.c_str(), G_FILE_TEST_IS_EXECUTABLE)) return file;
  }
  return "";
}

MediaServer::MediaServer(Endpoint endpoint, Notify notify)
    : endpoint_(std::move(endpoint)), notify_(std::move(notify)), password_(randomPassword()) {
  if (program().empty()) fail("serving RTSP needs the program mediamtx, which is not on PATH");
  if (endpoint_.port == 0) endpoint_.port = freePort();
  std::promise<void> listening;
  std::future<void> started = listening.get_future();
  thread_ = startThread(std::bind_front(&MediaServer::supervise, this), std::move(listening));
  if (started.wait_for(std::chrono::seconds(30)) != std::future_status::ready)
    fail("mediamtx did not start to listen");
  started.get();
}

void MediaServer::supervise(const std::stop_token& stop, std::promise<void> listening) {
  bool started = false;
  for (Retry retry; retry.await(stop);) {
    bool listened = false;
    std::string lastWords;
    try {
      lastWords = runOnce(stop, [&] {
        listened = true;
        if (!std::exchange(started, true)) listening.set_value();
      });
    } catch (const UnwantedPort& error) {
      if (started) return notify_ ? notify_(error.what()) : void();
      lastWords = error.what();
    } catch (const Error& error) {
      lastWords = error.what();
    }
    if (!started)
      return listening.set_exception(std::make_exception_ptr(
          Error(concat("cannot serve RTSP at ", endpoint_.address(), ": ", lastWords))));
    if (listened && !stop.stop_requested() && notify_)
      notify_("the RTSP server ended, and is started again");
  }
}

std::string MediaServer::runOnce(const std::stop_token& stop,
                                 const std::function<void()>& onListening) const {
  constexpr std::size_t kKeptBytes = 2048;
  std::string log;
  // Versions before 1.19 would refuse a file that names MoQ, but pass over the variable.
  const Child child({program(), dataFolder() / "mediamtx.yml"},
                    {"MTX_RTSPADDRESS=" + endpoint_.address(),
                     "MTX_AUTHINTERNALUSERS_0_PASS=" + password_, "MTX_MOQ=no"});
  bool listens = false;
  bool announced = false;
  // Its ports are looked at in its first pauses, when it has started all that it is going to.
  int checks = 20;
  while (const auto more = stop.stop_requested() ? std::nullopt : child.read()) {
    log += *more;
    listens = listens || log.find("[RTSP]") != std::string::npos;
    if (log.size() > kKeptBytes) log.erase(0, log.size() - kKeptBytes);
    if (!listens || !more->empty() || checks == 0) continue;
    --checks;
    refuseOtherPorts(child, endpoint_.port);
    if (!std::exchange(announced, true)) onListening();
  }
  const std::size_t start = log.rfind("ERR");
  if (start == std::string::npos) return "mediamtx ended";
  return std::string(trim(split(std::string_view(log).substr(start + 4), '\n').front()));
}

Url MediaServer::urlOf(const std::string& path) const {
  checkServedPath(path);
  const bool everywhere = endpoint_.host == "0.0.0.0" || endpoint_.host == "::";
  return {.scheme = "rtsp",
          .host = everywhere ? "127.0.0.1" : endpoint_.host,
          .port = endpoint_.port,
          .rest = "/" + path};
}

std::string MediaServer::urlToPlay(const std::string& path) const {
  return urlOf(path).withoutLogin();
}

std::string MediaServer::urlToPublish(const std::string& path) const {
  Url url = urlOf(path);
  url.user = "vidette";
  url.password = password_;
  return url.withLogin();
}

}  // namespace vidette
