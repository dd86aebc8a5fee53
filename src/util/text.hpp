#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vidette {

std::string_view trim(std::string_view text);
/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator = ", ");
/// Changes ASCII letters only.
std::string lowercase(std::string_view text);
/// The start of a long text, for a message.
std::string excerpt(std::string_view text);
/// Replaces bytes that are not UTF-8.
std::string validUtf8(std::string_view text);
/// Writes such bytes as \xE9, so that names which differ in them stay different.
std::string escapedUtf8(std::string_view text);

/// The name that takes the fewest edits to reach, in any case. Empty if there are none.
std::string nearestTo(std::string_view word, const std::vector<std::string>& names);

/// The characters of UTF-8 text.
std::vector<std::string> charactersOf(std::string_view text);

// Numbers are read and written the same way in every locale.

/// A finite number that makes up the whole text.
std::optional<double> parseNumber(std::string_view text);
std::string formatFixed(double value, int decimals);
/// The shortest decimal that reads back as the same float. 0 for one that is not finite.
double shortestDecimal(float value);

std::string base64Of(std::string_view bytes);
std::string fromBase64(const std::string& text);

/// Such as "0x00FF00FF".
std::string hexColor(std::uint32_t color);

}  // namespace vidette
