#pragma once

#include <algorithm>

#include "nvr/basics.hpp"

// Readers of JSON from outside. What is wrong is a UsageError that names the member.

namespace vidette::nvr {

/// Refuses what is no object, or is nested deeply. `what` names the text in messages.
inline Json parseObject(const std::string& text, const std::string& what) {
  constexpr int kMaxDepth = 8;
  const auto guard = [&](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > kMaxDepth) throw UsageError(what + " is nested more than 8 deep");
    return true;
  };
  // The parser's own message could quote a password.
  Json json = Json::parse(text, guard, false);
  if (!json.is_object()) throw UsageError(what + " is not a JSON object");
  return json;
}

[[noreturn]] inline void refuseMember(const std::string& key, const std::string& expected) {
  throw UsageError("'" + key.substr(0, 60) + "' " + expected);
}

inline std::string textIn(const std::string& key, const Json& value, std::size_t maxBytes = 200) {
  if (value.is_string() && value.get_ref<const std::string&>().size() <= maxBytes &&
      std::ranges::none_of(value.get_ref<const std::string&>(),
                           [](unsigned char letter) { return letter < ' '; }))
    return value;
  refuseMember(key, "must be one line of text, of at most " + std::to_string(maxBytes) + " bytes");
}

inline Json listIn(const std::string& key, const Json& value) {
  if (!value.is_array()) refuseMember(key, "must be a list");
  return value;
}

inline std::vector<std::string> textsIn(const std::string& key, const Json& value,
                                        std::size_t maxBytes = 200) {
  std::vector<std::string> texts;
  for (const Json& item : listIn(key, value)) texts.push_back(textIn(key, item, maxBytes));
  return texts;
}

inline double numberIn(const std::string& key, const Json& value) {
  if (!value.is_number()) refuseMember(key, "must be a number");
  return value;
}

inline bool flagIn(const std::string& key, const Json& value) {
  if (!value.is_boolean()) refuseMember(key, "must be true or false");
  return value;
}

}  // namespace vidette::nvr
