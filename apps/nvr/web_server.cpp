#define CPPHTTPLIB_OPENSSL_SUPPORT
#include <httplib.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "nvr/http.hpp"
#include "vidette/error.hpp"

namespace vidette::nvr {
namespace {

Request requestOf(const httplib::Request& request, const std::string& prefix) {
  return {request.method,
          request.path.substr(request.path.starts_with(prefix + "/") ? prefix.size() : 0),
          request.remote_addr,
          {request.params.begin(), request.params.end()},
          [&](const char* name) { return request.get_header_value(name); },
          request.body,
          request.is_connection_closed};
}

void respond(const Reply& reply, httplib::Response& response) {
  if (reply.status != httplib::OK_200) response.status = reply.status;  // Else it may be a range.
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (reply.read) {
    response.set_content_provider(
        reply.bytes, reply.type,
        [read = reply.read](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
          try {
            const std::string part = read(offset, std::min<std::size_t>(length, 1 << 18));
            return !part.empty() && sink.write(part.data(), part.size());
          } catch (const std::exception&) {
            return false;  // The client sees that it is shorter than was said.
          }
        });
  } else if (reply.next) {
    response.set_chunked_content_provider(
        reply.type, [next = reply.next](std::size_t /*offset*/, httplib::DataSink& sink) {
          const std::optional<std::string> piece = next();
          return piece && (piece->empty() || sink.write(piece->data(), piece->size()));
        });
  } else {
    response.set_content(reply.body, reply.type);
  }
}

/// The library keeps its sockets to itself, and would wait for clients that have paused.
void cutConnections(int port) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
    const int descriptor = std::stoi(entry.path().filename());
    sockaddr_in6 address{};  // The port is in the same place for both families.
    socklen_t size = sizeof address;
    int type = 0;
    socklen_t typeSize = sizeof type;
    if (getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
        getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &typeSize) == 0 && type == SOCK_STREAM &&
        address.sin6_family != AF_UNIX && ntohs(address.sin6_port) == port)
      shutdown(descriptor, SHUT_RDWR);
  }
}

std::unique_ptr<httplib::Server> serverFor(const WebServer::Options& options) {
  if (options.certificate.empty()) return std::make_unique<httplib::Server>();
  for (const std::string& path : {options.certificate, options.key}) {
    if (!std::ifstream(path)) throw UsageError("cannot read " + path + ": " + std::strerror(errno));
  }
  // With a password, however wrong, OpenSSL does not ask the terminal for one.
  auto server = std::make_unique<httplib::SSLServer>(options.certificate.c_str(),
                                                     options.key.c_str(), nullptr, nullptr, "-");
  if (!server->is_valid())
    throw UsageError("cannot serve TLS: expected a certificate in " + options.certificate +
                     " and its key in " + options.key + ", both in PEM and without a password");
  return server;
}

}  // namespace

struct WebServer::Impl {
  std::unique_ptr<httplib::Server> server;
  std::string prefix;
  int port = 0;
  std::jthread thread;
};

WebServer::WebServer(const Options& options) : impl_(std::make_unique<Impl>()) {
  const std::string& host = options.host;
  const int port = options.port;
  impl_->server = serverFor(options);
  impl_->prefix = options.prefix;
  httplib::Server& server = *impl_->server;
  // The default would let a second program share the port.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.new_task_queue = [] { return new httplib::ThreadPool(8, 96, 128); };
  server.set_tcp_nodelay(true);
  server.set_keep_alive_timeout(2);
  server.set_write_timeout(std::chrono::minutes(5));
  server.set_payload_max_length(64 << 10);
  server.set_default_headers({{"Content-Security-Policy",
                               "default-src 'self'; media-src 'self' blob:; base-uri 'none'; "
                               "form-action 'self'; frame-ancestors 'none'"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"Referrer-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"}});
  impl_->port = port == 0                         ? server.bind_to_any_port(host)
                : server.bind_to_port(host, port) ? port
                                                  : -1;
  if (impl_->port < 0)
    throw Error("cannot listen on " + host + ", port " + std::to_string(port) +
                ": it is in use, or is not this machine's. Choose another with --listen.");
}

WebServer::~WebServer() {
  impl_->server->stop();
  cutConnections(impl_->port);
}

int WebServer::port() const {
  return impl_->port;
}

void WebServer::start(Handlers handlers) {
  using Handled = httplib::Server::HandlerResponse;
  httplib::Server& server = *impl_->server;
  server.set_pre_routing_handler([this, admit = std::move(handlers.admit)](
                                     const httplib::Request& request, httplib::Response& response) {
    if (!impl_->prefix.empty() && request.path == impl_->prefix) {
      response.set_redirect(impl_->prefix + "/");  // The page's own links are relative.
      response.set_header("Connection", "close");
      return Handled::Handled;
    }
    const std::optional<Reply> refusal = admit(requestOf(request, impl_->prefix));
    if (!refusal) return Handled::Unhandled;
    respond(*refusal, response);
    response.set_header("Connection", "close");  // Its unread body must not pass for a request.
    return Handled::Handled;
  });
  const httplib::Server::Handler handle = [this, answer = std::move(handlers.answer)](
                                              const httplib::Request& request,
                                              httplib::Response& response) {
    respond(answer(requestOf(request, impl_->prefix)), response);
  };
  server.Get(".*", handle).Post(".*", handle).Patch(".*", handle).Delete(".*", handle);
  impl_->thread = std::jthread([&] { server.listen_after_bind(); });
  server.wait_until_ready();
}

}  // namespace vidette::nvr
