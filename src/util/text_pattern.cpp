#include "util/text_pattern.hpp"

#include <glib.h>

#include "util/fail.hpp"
#include "util/owned.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxBytes = 4096;

std::shared_ptr<void> compile(const std::string& whole, const std::string& given) {
  GError* error = nullptr;
  GRegex* regex = g_regex_new(whole.c_str(), G_REGEX_ANCHORED, G_REGEX_MATCH_DEFAULT, &error);
  if (regex == nullptr) {
    fail<UsageError>("the pattern '", excerpt(given), "' is not a regular expression: ",
                     Owned<GError, g_error_free>(error)->message);
  }
  return {regex, g_regex_unref};
}

}  // namespace

TextPattern::TextPattern(const std::string& expression) {
  if (expression.size() > kMaxBytes) fail<UsageError>("the pattern is over ", kMaxBytes, " bytes");
  compile(expression, expression);  // Alone too, or the brackets below could pair with its own.
  regex_ = compile("(?:" + expression + ")\\z", expression);
}

TextPattern::Match TextPattern::match(const std::string& text) const {
  GMatchInfo* info = nullptr;
  const bool whole = g_regex_match(static_cast<GRegex*>(regex_.get()), text.c_str(),
                                   G_REGEX_MATCH_PARTIAL_SOFT, &info) != 0;
  const Owned<GMatchInfo, g_match_info_free> owned(info);
  if (whole) return Match::Whole;
  return text.empty() || g_match_info_is_partial_match(info) != 0 ? Match::Start : Match::No;
}

}  // namespace vidette
