#include "util/text.hpp"

#include <glib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <utility>

#include "util/owned.hpp"

namespace vidette {

std::string_view trim(std::string_view text) {
  while (!text.empty() && g_ascii_isspace(text.front())) text.remove_prefix(1);
  while (!text.empty() && g_ascii_isspace(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) text += separator;
    text += pieces[i];
  }
  return text;
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = g_ascii_tolower(letter);
  return result;
}

std::string nearestTo(std::string_view word, const std::vector<std::string>& names) {
  const std::string given = lowercase(excerpt(word));
  const auto editsTo = [&](const std::string& name) {
    std::vector<std::size_t> row(given.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : lowercase(name)) {
      std::size_t diagonal = row[0]++;
      for (std::size_t i = 1; i < row.size(); ++i)
        diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1,
                                                   diagonal + (letter == given[i - 1] ? 0 : 2)}));
    }
    return row.back();
  };
  return names.empty() ? "" : *std::ranges::min_element(names, {}, editsTo);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLength = 60;
  return validUtf8(text.substr(0, kLength)) + (text.size() > kLength ? "..." : "");
}

std::string escapedUtf8(std::string_view text) {
  std::string escaped;
  for (const char* bad = nullptr;
       !text.empty() && !g_utf8_validate_len(text.data(), text.size(), &bad);
       text = {bad + 1, text.end()}) {
    const Owned<char, g_free> code(g_strdup_printf("\\x%02X", static_cast<unsigned char>(*bad)));
    escaped.append(text.data(), bad).append(code.get());
  }
  return escaped.append(text);
}

std::string validUtf8(std::string_view text) {
  if (text.empty()) return {};
  const Owned<char, g_free> valid(g_utf8_make_valid(text.data(), static_cast<gssize>(text.size())));
  return valid.get();
}

std::optional<double> parseNumber(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

double shortestDecimal(float value) {
  std::array<char, 32> text{};
  return parseNumber({text.data(), std::to_chars(text.begin(), text.end(), value).ptr}).value_or(0);
}

std::vector<std::string> charactersOf(std::string_view text) {
  std::vector<std::string> characters;
  for (const char byte : text) {
    if (characters.empty() || (byte & 0xC0) != 0x80) characters.emplace_back();
    characters.back() += byte;
  }
  return characters;
}

std::string base64Of(std::string_view bytes) {
  const auto* data = reinterpret_cast<const guchar*>(bytes.data());
  return Owned<char, g_free>(g_base64_encode(data, bytes.size())).get();
}

std::string fromBase64(const std::string& text) {
  gsize size = 0;
  const Owned<guchar, g_free> bytes(g_base64_decode(text.c_str(), &size));
  return {reinterpret_cast<const char*>(bytes.get()), size};
}

std::string hexColor(std::uint32_t color) {
  std::array<char, 11> text{};
  std::snprintf(text.data(), text.size(), "0x%08X", color);
  return text.data();
}

std::string formatFixed(double value, int decimals) {
  std::array<char, 352> text{};  // The largest double has 309 digits.
  char* end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed, decimals).ptr;
  return {text.data(), end};
}

}  // namespace vidette
