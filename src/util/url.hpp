#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace vidette {

/// An address as people write it. Its password may hold any character, escaped or not, which no
/// library's parser allows.
struct Url {
  std::string scheme{};  ///< In lower case.
  std::string user{};
  std::string password{};
  std::string host{};  ///< Without the brackets of IPv6.
  int port = 0;        ///< 0 if none is given.
  std::string rest{};  ///< The path and the query, as written.

  /// Whether the text starts with a scheme and "://".
  static bool isOne(std::string_view text);
  /// Throws UsageError, which does not repeat a password.
  static Url parse(std::string_view text);

  /// Unescaped, and without its first slash.
  std::string path() const;
  std::vector<std::pair<std::string, std::string>> query() const;
  std::string hostAndPort() const;
  std::string withoutLogin() const { return scheme + "://" + hostAndPort() + rest; }
  /// With the login escaped, for other programs.
  std::string withLogin() const;
};

/// Fit for any part of a URL.
std::string percentEscaped(const std::string& text);

/// Any text, without the logins of its URLs or the values of keys such as password and token.
std::string withoutSecrets(std::string_view text);

/// Where a server listens: "[HOST:]PORT[/PATH]", on loopback unless a host is given.
struct Endpoint {
  std::string host = "127.0.0.1";
  int port = 0;
  std::string path{};

  /// Throws UsageError.
  static Endpoint parse(std::string_view text);

  std::string address() const { return Url{.host = host, .port = port}.hostAndPort(); }
};

/// A name for a file or a stream's path: only ASCII letters, digits, '.', '-' and '_'.
std::string slugOf(std::string_view id);

}  // namespace vidette
