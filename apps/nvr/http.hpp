#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

// All that the API needs of HTTP. The library that speaks it is slow to compile.

namespace vidette::nvr {

struct Request {
  std::string method{};
  std::string path{};
  std::string peer{};
  std::multimap<std::string, std::string> parameters{};
  std::function<std::string(const char* name)> header{};  ///< Empty for one that is absent.
  std::string body{};
  std::function<bool()> abandoned{};  ///< Whether the client has hung up.
};

struct Reply {
  int status = 200;
  std::string type = "application/json";
  std::string body{};
  std::map<std::string, std::string> headers{};
  /// In place of the body: a part of `bytes` bytes, from an offset.
  std::function<std::string(std::size_t offset, std::size_t most)> read{};
  std::size_t bytes = 0;
  /// Or else a stream, piece by piece, until it gives nothing or the client leaves.
  std::function<std::optional<std::string>()> next{};
};

class WebServer {
 public:
  struct Handlers {
    /// Sees a request before its body is read, and may refuse it.
    std::function<std::optional<Reply>(const Request&)> admit;
    std::function<Reply(const Request&)> answer;
  };

  struct Options {
    std::string host{};
    int port = 0;               ///< 0 is any.
    std::string certificate{};  ///< With the key, for HTTPS.
    std::string key{};
    std::string prefix{};  ///< Such as "/nvr". It is taken off the paths that have it.
  };

  /// Takes the port, or throws.
  explicit WebServer(const Options& options);
  /// Cuts its clients off, and waits for the requests under way.
  ~WebServer();
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;

  int port() const;
  void start(Handlers handlers);

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette::nvr
