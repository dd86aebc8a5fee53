#include "util/url.hpp"

#include <glib.h>

#include <algorithm>

#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

using GlibText = Owned<char, g_free>;

constexpr std::size_t kMaxUrlBytes = 4096;
constexpr std::size_t kNowhere = std::string_view::npos;

bool isDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == kNowhere;
}

/// Text with a stray '%' was never escaped, and stays as it is.
std::string unescaped(std::string_view text) {
  const GlibText plain(g_uri_unescape_string(std::string(text).c_str(), nullptr));
  return plain ? plain.get() : std::string(text);
}

/// The last '@' ends the login, unless it stands in the path of a plain HOST or HOST:PORT.
std::size_t loginEnd(std::string_view text) {
  const std::string_view authority = text.substr(0, text.find('/'));
  const std::size_t at = authority.rfind('@');
  const std::string_view place = authority.substr(at == kNowhere ? 0 : at + 1);
  const std::size_t colon = place.rfind(':');
  const bool hasPort = colon != kNowhere && isDigits(place.substr(colon + 1));
  const bool isHost = at == kNowhere ? colon == kNowhere || hasPort || place.ends_with(']')
                                     : hasPort || text.substr(0, text.rfind('@')).ends_with('=');
  return isHost ? at : text.rfind('@');
}

int portFrom(std::string_view text, int least) {
  constexpr int kMaxPort = 65535;
  const double port = isDigits(text) ? parseNumber(text).value_or(-1) : -1;
  if (port < least || port > kMaxPort)
    fail<UsageError>("an address has an invalid port; expected a number from ", least, " to ",
                     kMaxPort);
  return static_cast<int>(port);
}

/// Gives the host, and leaves what follows its colon.
std::string takeHost(std::string_view& place) {
  const std::size_t bracket = place.starts_with('[') ? place.find(']') : kNowhere;
  const std::size_t colon = std::min(place.find(':', bracket + 1), place.size());
  const std::string host(bracket == kNowhere ? place.substr(0, colon)
                                             : place.substr(1, bracket - 1));
  place.remove_prefix(std::min(colon + 1, place.size()));
  if (std::ranges::any_of(host, [](char letter) { return letter >= 0 && letter <= ' '; }))
    fail<UsageError>("an address has a space or a control character in its host");
  return host;
}

std::string replaceMatches(const char* pattern, const std::string& text, const char* with) {
  const Owned<GRegex, g_regex_unref> regex(
      g_regex_new(pattern, static_cast<GRegexCompileFlags>(G_REGEX_CASELESS | G_REGEX_RAW),
                  static_cast<GRegexMatchFlags>(0), nullptr));
  const GlibText result(g_regex_replace(regex.get(), text.c_str(), -1, 0, with,
                                        static_cast<GRegexMatchFlags>(0), nullptr));
  return result ? result.get() : "";
}

}  // namespace

std::string percentEscaped(const std::string& text) {
  return GlibText(g_uri_escape_string(text.c_str(), nullptr, FALSE)).get();
}

bool Url::isOne(std::string_view text) {
  const std::size_t end = text.find("://");
  return end != kNowhere && end > 0 && std::ranges::all_of(text.substr(0, end), [](char letter) {
           return g_ascii_isalnum(letter) || letter == '+' || letter == '-';
         });
}

Url Url::parse(std::string_view text) {
  if (text.size() > kMaxUrlBytes) fail<UsageError>("a URL is longer than ", kMaxUrlBytes, " bytes");
  if (!isOne(text)) fail<UsageError>("an address is not a URL; expected SCHEME://HOST/PATH");
  Url url{.scheme = lowercase(text.substr(0, text.find("://")))};
  text.remove_prefix(url.scheme.size() + 3);
  if (const std::size_t at = loginEnd(text); at != kNowhere) {
    const std::string_view login = text.substr(0, at);
    const std::size_t colon = std::min(login.find(':'), at);
    const std::string_view password = login.substr(std::min(colon + 1, at));
    url.user = unescaped(login.substr(0, colon));
    url.password =
        password.find_first_of("@#/?") != kNowhere ? std::string(password) : unescaped(password);
    text.remove_prefix(at + 1);
  }
  std::string_view place = text.substr(0, text.find_first_of("/?#"));
  url.rest = text.substr(place.size());
  url.host = takeHost(place);
  if (!place.empty()) url.port = portFrom(place, 1);
  return url;
}

std::string Url::path() const {
  const std::string whole = rest.substr(0, rest.find('?'));
  return unescaped(whole.starts_with('/') ? whole.substr(1) : whole);
}

std::vector<std::pair<std::string, std::string>> Url::query() const {
  std::vector<std::pair<std::string, std::string>> pairs;
  const std::size_t start = rest.find('?');
  if (start == kNowhere) return pairs;
  for (const std::string_view pair : split(std::string_view(rest).substr(start + 1), '&')) {
    const std::size_t equals = std::min(pair.find('='), pair.size());
    if (!pair.empty())
      pairs.emplace_back(unescaped(pair.substr(0, equals)),
                         unescaped(pair.substr(std::min(equals + 1, pair.size()))));
  }
  return pairs;
}

std::string Url::hostAndPort() const {
  return (host.find(':') != kNowhere ? "[" + host + "]" : host) +
         (port != 0 ? concat(":", port) : "");
}

std::string Url::withLogin() const {
  if (user.empty() && password.empty()) return withoutLogin();
  return concat(scheme, "://", percentEscaped(user), ":", percentEscaped(password), "@",
                hostAndPort(), rest);
}

std::string withoutSecrets(std::string_view text) {
  // More is hidden than parse() takes for a login, in case that guessed wrongly.
  const std::string bare = replaceMatches(R"(://\S*@)", std::string(text), "://");
  return replaceMatches(
      R"(((?:pass\w*|pwd|-pw|token|secret|key|auth|sig\w*|credential)=)("[^"]*"|[^&\s,;]+))", bare,
      R"(\1***)");
}

Endpoint Endpoint::parse(std::string_view text) {
  Endpoint endpoint;
  const std::size_t slash = std::min(text.find('/'), text.size());
  std::string_view place = text.substr(0, slash);
  if (place.find(':') != kNowhere) {
    const std::string host = takeHost(place);
    if (!host.empty() && host != "localhost") endpoint.host = host;
  }
  if (!isDigits(place))
    fail<UsageError>("found '", excerpt(withoutSecrets(text)), "'; expected [HOST:]PORT");
  endpoint.port = portFrom(place, 0);
  endpoint.path = text.substr(std::min(slash + 1, text.size()));
  return endpoint;
}

std::string slugOf(std::string_view id) {
  constexpr std::size_t kMaxLength = 100;
  std::string slug;
  for (const char letter : id.substr(Url::isOne(id) ? id.find("://") + 3 : 0)) {
    if (g_ascii_isalnum(letter) || letter == '-' || (letter == '.' && !slug.empty())) {
      slug += letter;
    } else if (!slug.empty() && !slug.ends_with('_')) {
      slug += '_';
    }
  }
  if (slug.ends_with('_')) slug.pop_back();
  const bool lostLetters =
      std::ranges::any_of(id, [](char letter) { return (letter & 0x80) != 0; });
  if (!lostLetters && !slug.empty() && slug.size() <= kMaxLength) return slug;
  return slug.substr(0, kMaxLength) + sha256Of(id).substr(0, 8);
}

}  // namespace vidette
