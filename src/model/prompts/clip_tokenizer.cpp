#include "model/prompts/clip_tokenizer.hpp"

#include <glib.h>

#include <array>

#include "util/owned.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

/// The vocabulary spells each byte as a character that can be printed.
std::string characterFor(unsigned char byte) {
  gunichar code = byte;
  if (byte <= ' ') code = 256 + byte;
  if (byte >= 127 && byte <= 160) code = 289 + byte - 127;
  if (byte == 173) code = 323;
  std::array<char, 6> bytes{};
  return {bytes.data(), static_cast<std::size_t>(g_unichar_to_utf8(code, bytes.data()))};
}

std::vector<std::string> wordsOf(const std::string& text) {
  const Owned<char, g_free> composed(g_utf8_normalize(text.c_str(), -1, G_NORMALIZE_NFC));
  const Owned<char, g_free> small(g_utf8_strdown(composed.get(), -1));
  const Owned<GRegex, g_regex_unref> word(
      g_regex_new(R"('(?:s|t|re|ve|m|ll|d)|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+)", G_REGEX_DEFAULT,
                  G_REGEX_MATCH_DEFAULT, nullptr));
  GMatchInfo* found = nullptr;
  g_regex_match(word.get(), small.get(), G_REGEX_MATCH_DEFAULT, &found);
  const Owned<GMatchInfo, g_match_info_free> owned(found);
  std::vector<std::string> words;
  for (; g_match_info_matches(found) != 0; g_match_info_next(found, nullptr))
    words.emplace_back(Owned<char, g_free>(g_match_info_fetch(found, 0)).get());
  return words;
}

}  // namespace

ClipTokenizer::ClipTokenizer(const std::filesystem::path& folder)
    : ids_(JsonValue::read(folder / "vocab.json", "vocabulary")) {
  const std::string merges = readTextFile(folder / "merges.txt", "list of merges");
  for (const std::string_view line : split(merges, '\n')) ranks_.emplace(line, ranks_.size());
}

std::vector<std::string> ClipTokenizer::piecesOf(std::string_view word) const {
  std::vector<std::string> pieces;
  for (const char byte : word) pieces.push_back(characterFor(byte));
  pieces.back() += "</w>";
  for (;;) {
    std::pair best(ranks_.size(), pieces.size());
    for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
      const auto rank = ranks_.find(pieces[i] + " " + pieces[i + 1]);
      if (rank != ranks_.end()) best = std::min(best, {rank->second, i});
    }
    if (best.second == pieces.size()) return pieces;
    pieces[best.second] += pieces[best.second + 1];
    pieces.erase(pieces.begin() + static_cast<std::ptrdiff_t>(best.second) + 1);
  }
}

std::vector<int> ClipTokenizer::operator()(const std::string& text) const {
  const auto idOf = [&](const std::string& piece) { return ids_[piece].integer(0, INT32_MAX); };
  std::vector ids{idOf("<|startoftext|>")};
  for (const std::string& word : wordsOf(text)) {
    for (const std::string& piece : piecesOf(word)) ids.push_back(idOf(piece));
  }
  ids.push_back(idOf("<|endoftext|>"));
  return ids;
}

}  // namespace vidette
