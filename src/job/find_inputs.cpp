#include <algorithm>

#include "core/record_file.hpp"
#include "job/folder_contents.hpp"
#include "job/found_input.hpp"
#include "job/live_location.hpp"
#include "job/output_formats.hpp"
#include "media/file_kinds.hpp"
#include "media/frame_lists.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "vidette/camera.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

Found foundAt(const fs::path& path, const std::string& id, const fs::path& name) {
  std::error_code unreadable;
  const std::uintmax_t bytes = fs::file_size(path, unreadable);
  return {{.path = path,
           .id = escapedUtf8(id.empty() ? path.string() : id),
           .bytes = unreadable ? 0 : bytes,
           .still = isStillImage(path),
           .sound = hasSoundExtension(path)},
          name};
}

/// Pictures that are one video are named after their folder.
fs::path nameOfFrames(const fs::path& folder) {
  std::error_code unreachable;
  return fs::weakly_canonical(fs::absolute(folder / "."), unreachable).filename() += ".mp4";
}

Found foundAlone(const Source& source, const Outputs& outputs) {
  const fs::path location = source.location;
  if (isFramePattern(location))
    return foundAt(location, source.id, nameOfFrames(location.parent_path()));
  if (std::error_code unreadable; isRecordFile(location)) {
    const std::uintmax_t bytes = fs::file_size(location, unreadable);
    return {{.path = location,
             .id = escapedUtf8(source.id.empty() ? source.location : source.id),
             .bytes = unreadable ? 0 : bytes,
             .records = true},
            location.extension() == ".gz" ? location.stem() : location.filename()};
  }
  const bool standard = location == "-";
  Found found = foundAt(location, standard && source.id.empty() ? "stdin" : source.id,
                        standard ? "stdin" : location.filename());
  // What a pipe holds is not known ahead.
  const OutputFormat* format = outputFormatOf(outputs.annotated);
  if (isPipe(location)) found.input.still = format != nullptr && format->still;
  return found;
}

void expandFolder(const Source& source, const Outputs& outputs, std::vector<Found>& found) {
  const fs::path folder = source.location;
  const std::size_t first = found.size();
  FolderContents contents;
  try {
    contents = contentsOf(folder, outputs, source.framesPerSecond > 0);
    if (contents.inputs.empty()) fail("there are no videos or images in ", folder.string());
  } catch (const Error& error) {
    found.push_back(
        {{.path = folder, .id = folder, .inFolder = true, .problem = error.what()}, {}});
  }
  for (const fs::path& path : contents.inputs) {
    fs::path name = path.lexically_relative(folder);
    const bool whole = path == folder;
    const std::string id = source.id.empty() || whole ? source.id : (source.id / name).string();
    if (isFolder(path)) name = whole ? nameOfFrames(path) : name += ".mp4";
    found.push_back(foundAt(path, id, name));
    found.back().input.inFolder = !whole || contents.inputs.size() > 1;
  }
  found[first].input.notes = std::move(contents.notes);
}

Found foundLive(const Source& source, const LiveLocation& live, const std::vector<Found>& others) {
  if (!source.startTime.empty())
    fail<UsageError>("start-time applies only to files, but ", live.name, " is a live source");
  const auto isTaken = [&](const std::string& id) {
    return std::ranges::any_of(others, [&](const Found& other) { return other.input.id == id; });
  };
  if (isTaken(source.id)) fail<UsageError>("two sources have the id '", source.id, "'");
  std::string id = source.id.empty() ? live.name : source.id;
  for (int copy = 2; isTaken(id); ++copy) id = concat(live.name, "-", copy);
  return {{.path = live.name,
           .id = id,
           .sound = live.kind == LiveLocation::Kind::Microphone,
           .liveLocation = source.camera ? live.name : source.location,
           .camera = source.camera},
          slugOf(id) + ".mp4"};
}

}  // namespace

void expand(const Source& source, const Outputs& outputs, std::vector<Found>& found) {
  if (source.camera && !source.location.empty())
    fail<UsageError>("a source has a location and a camera; expected one of them");
  if (source.camera)
    return found.push_back(foundLive(source, {.name = source.camera->id()}, found));
  if (const auto live = LiveLocation::of(source.location))
    return found.push_back(foundLive(source, *live, found));
  if (isFolder(source.location)) return expandFolder(source, outputs, found);
  found.push_back(foundAlone(source, outputs));
}

}  // namespace vidette
