#include "media/frame_lists.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>

#include "media/file_kinds.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

/// A file name around "%d" or "%06d".
struct FramePattern {
  std::string before;
  std::size_t digits = 0;
  std::string after;

  static std::optional<FramePattern> in(const std::string& name) {
    for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
      std::size_t digits = 0;
      const char* end = std::from_chars(&name[at + 1], name.data() + name.size(), digits).ptr;
      if (*end == 'd') return FramePattern{name.substr(0, at), digits, end + 1};
    }
    return std::nullopt;
  }

  std::optional<std::uint64_t> numberIn(std::string_view name) const {
    if (name.size() <= before.size() + after.size() || !name.starts_with(before) ||
        !name.ends_with(after))
      return std::nullopt;
    const std::string_view text =
        name.substr(before.size(), name.size() - before.size() - after.size());
    std::uint64_t number = 0;
    const bool whole = std::from_chars(text.begin(), text.end(), number).ptr == text.end();
    const bool padded = text.size() == std::max(digits, std::to_string(number).size());
    return whole && padded ? std::optional(number) : std::nullopt;
  }
};

fs::directory_iterator entriesOf(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder.empty() ? "." : folder, error);
  if (error) fail("its folder cannot be read: ", error.message());
  return entries;
}

std::vector<std::string> numberedFrames(const fs::path& location, const FramePattern& pattern,
                                        const Notify& notify) {
  std::map<std::uint64_t, std::string> numbered;
  for (const fs::path& path : entriesOf(location.parent_path())) {
    if (const auto number = pattern.numberIn(path.filename().string())) numbered[*number] = path;
  }
  if (numbered.empty()) fail("no file fits that pattern");
  const std::uint64_t first = numbered.begin()->first;
  const std::uint64_t last = numbered.rbegin()->first;
  if (last - first >= numbered.size())
    notify(concat("of the numbers from ", first, " to ", last, ", only ", numbered.size(),
                  " have a file. They are taken to follow one another without a gap."));
  std::vector<std::string> frames;
  frames.reserve(numbered.size());
  for (auto& [number, path] : numbered) frames.push_back(std::move(path));
  return frames;
}

std::vector<std::string> picturesIn(const fs::path& folder) {
  std::vector<std::string> frames;
  for (const fs::directory_entry& entry : entriesOf(folder)) {
    std::error_code absent;
    if (hasImageExtension(entry) && !entry.path().filename().string().starts_with('.') &&
        !entry.is_directory(absent) && !entry.is_other(absent))
      frames.push_back(entry.path());
  }
  if (frames.empty()) fail("there are no pictures in that folder");
  std::ranges::sort(frames, [](const std::string& a, const std::string& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return frames;
}

}  // namespace

bool isFramePattern(const std::string& location) {
  std::error_code absent;
  return FramePattern::in(fs::path(location).filename()) && !fs::exists(location, absent);
}

std::vector<std::string> framesAt(const std::string& location, const Notify& notify) {
  const auto pattern = FramePattern::in(fs::path(location).filename());
  return pattern && isFramePattern(location) ? numberedFrames(location, *pattern, notify)
                                             : picturesIn(location);
}

}  // namespace vidette
