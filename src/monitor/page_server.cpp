#include "monitor/page_server.hpp"

#include <httplib.h>

#include "util/threads.hpp"

namespace vidette {

struct PageServer::Impl {
  // The library makes the whole process ignore SIGPIPE, which is for the application to decide.
  sighandler_t earlier = std::signal(SIGPIPE, SIG_IGN);
  httplib::Server server;
  std::jthread thread;
};

PageServer::PageServer(const std::string& host, int port, const Pages& pages)
    : impl_(std::make_unique<Impl>()) {
  std::signal(SIGPIPE, impl_->earlier);
  httplib::Server& server = impl_->server;
  // The default would let a second program share the port.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.new_task_queue = [] { return new httplib::ThreadPool(2, 16, 64); };
  server.set_keep_alive_max_count(1);
  server.set_keep_alive_timeout(1);
  server.set_read_timeout(2);
  server.set_payload_max_length(0);
  for (const auto& [path, make] : pages) {
    server.Get(path, [make](const httplib::Request& /*request*/, httplib::Response& response) {
      const Page page = make();
      response.status = page.status;
      response.set_content(page.body, page.type);
    });
  }
  port_ = port == 0 ? server.bind_to_any_port(host) : server.bind_to_port(host, port) ? port : -1;
  if (port_ < 0) return;
  impl_->thread = startThread([&server] {
    prepareNetworkThread("vdt-metrics");
    server.listen_after_bind();
  });
  server.wait_until_ready();
}

PageServer::~PageServer() {
  impl_->server.stop();
}

}  // namespace vidette
