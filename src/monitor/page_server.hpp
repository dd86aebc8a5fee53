#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace vidette {

/// Answers GET requests for a few paths. The library behind it is slow to compile.
class PageServer {
 public:
  struct Page {
    int status;
    std::string type;
    std::string body;
  };

  /// By path. They are called on the server's threads.
  using Pages = std::map<std::string, std::function<Page()>>;

  /// Port 0 is any free one.
  PageServer(const std::string& host, int port, const Pages& pages);
  ~PageServer();
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;

  /// Negative if it could not listen.
  int port() const { return port_; }

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
  int port_;
};

}  // namespace vidette
