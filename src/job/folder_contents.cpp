#include "job/folder_contents.hpp"

#include <algorithm>
#include <set>

#include "job/options.hpp"
#include "media/file_kinds.hpp"
#include "media/playlists.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

class FolderWalk {
 public:
  FolderWalk(const Outputs& outputs, bool picturesAreFrames)
      : outputs_(outputs), picturesAreFrames_(picturesAreFrames) {}

  std::error_code enter(const fs::path& folder) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry);
         entry.increment(error))
      entries.push_back(*entry);
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) visit(folder, entry);
    return error;
  }

  FolderContents contents() const {
    FolderContents contents{{inputs_.begin(), inputs_.end()}};
    const auto note = [&](const auto& paths, const char* one, const char* several) {
      if (!paths.empty()) contents.notes.push_back(leftOutNote(paths, one, several));
    };
    note(unreadable_, "folder that cannot be read", "folders that cannot be read");
    note(links_, "link to a folder", "links to folders");
    note(unknown_, "file whose name is not that of a video, an image or sound",
         "files whose names are not those of videos, images or sound");
    note(playlists_, "playlist", "playlists");
    note(special_, "pipe or device", "pipes or devices");
    note(hidden_, "hidden file or folder", "hidden files or folders");
    return contents;
  }

 private:
  void visit(const fs::path& folder, const fs::directory_entry& entry) {
    const fs::path& path = entry.path();
    std::error_code absent;
    if (isOutput(path)) return;
    if (path.filename().string().starts_with('.')) {
      hidden_.push_back(path);
    } else if (entry.is_directory(absent) && entry.is_symlink(absent)) {
      links_.push_back(path);
    } else if (entry.is_directory(absent)) {
      if (const std::error_code error = enter(path))
        unreadable_.push_back(concat(path.string(), " (", error.message(), ")"));
    } else if (entry.is_other(absent)) {
      special_.push_back(path);
    } else if (hasImageExtension(path)) {
      inputs_.insert(picturesAreFrames_ ? folder : path);
    } else if (hasVideoExtension(path) || hasSoundExtension(path)) {
      inputs_.insert(path);
    } else {
      (isPlaylist(path.string()) ? playlists_ : unknown_).push_back(path);
    }
  }

  bool isOutput(const fs::path& path) const {
    if (hasVideoExtension(path) || hasImageExtension(path) || hasSoundExtension(path)) return false;
    return std::ranges::any_of(kOutputOptions, [&](const Option<Outputs>& option) {
      if (option.form != Form::Path || !option.isSetIn(outputs_)) return false;
      std::error_code absent;
      return fs::equivalent(path, outputs_.*std::get<std::string Outputs::*>(option.member),
                            absent);
    });
  }

  const Outputs& outputs_;
  bool picturesAreFrames_;
  std::set<fs::path> inputs_;
  std::vector<std::string> unreadable_;
  std::vector<std::string> links_;
  std::vector<std::string> unknown_;
  std::vector<std::string> playlists_;
  std::vector<std::string> special_;
  std::vector<std::string> hidden_;
};

}  // namespace

FolderContents contentsOf(const fs::path& folder, const Outputs& outputs, bool picturesAreFrames) {
  FolderWalk walk(outputs, picturesAreFrames);
  if (const std::error_code error = walk.enter(folder))
    fail("cannot read the folder ", folder.string(), ": ", error.message());
  return walk.contents();
}

std::string leftOutNote(const std::vector<std::string>& paths, const char* one,
                        const char* several) {
  const auto shown = std::min<std::ptrdiff_t>(std::ssize(paths), 5);
  const std::ptrdiff_t more = std::ssize(paths) - shown;
  return concat("left out ", paths.size(), " ", paths.size() == 1 ? one : several, ": ",
                escapedUtf8(join({paths.begin(), paths.begin() + shown})),
                more > 0 ? concat(" and ", more, " more") : "");
}

}  // namespace vidette
