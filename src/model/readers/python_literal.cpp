#include "model/readers/python_literal.hpp"

#include <glib.h>

#include <array>
#include <charconv>

#include "util/text.hpp"

namespace vidette {
namespace {

char take(std::string_view& rest) {
  const char letter = rest.front();
  rest.remove_prefix(1);
  return letter;
}

void copyEscape(std::string_view& rest, std::string& json) {
  const char kind = take(rest);
  if (kind == '\'') {
    json += kind;
  } else if (kind == 'x') {
    json += "\\u00";
  } else if (constexpr std::size_t kDigits = 8; kind == 'U' && rest.size() >= kDigits) {
    gunichar code = 0;
    std::from_chars(rest.data(), rest.data() + kDigits, code, 16);
    rest.remove_prefix(kDigits);
    std::array<char, 6> bytes{};
    json.append(bytes.data(), g_unichar_to_utf8(code, bytes.data()));
  } else {
    json += {'\\', kind};
  }
}

void copyString(std::string_view& rest, std::string& json) {
  const char quote = take(rest);
  json += '"';
  while (!rest.empty()) {
    const char letter = take(rest);
    if (letter == quote) {
      json += '"';
      return;
    }
    if (letter == '\\' && !rest.empty()) {
      copyEscape(rest, json);
    } else {
      if (letter == '"') json += '\\';
      json += letter;
    }
  }
}

void copyWord(std::string_view& rest, std::string& json) {
  const std::string word(rest.substr(0, rest.find_first_of(",:]}) \n")));
  rest.remove_prefix(word.size());
  if (trim(rest).starts_with(':')) {
    json += '"' + word + '"';
  } else {
    json += word == "None" ? "null" : lowercase(word);
  }
}

}  // namespace

std::string pythonLiteralToJson(std::string_view literal) {
  std::string json;
  while (!literal.empty()) {
    const char next = literal.front();
    if (next == '\'' || next == '"') {
      copyString(literal, json);
    } else if (g_ascii_isalnum(next) || next == '-') {
      copyWord(literal, json);
    } else if (next == '(' || next == ')') {
      if (next == ')' && json.ends_with(',')) json.pop_back();  // A tuple of one.
      json += take(literal) == '(' ? '[' : ']';
    } else {
      json += take(literal);
    }
  }
  return json;
}

}  // namespace vidette
