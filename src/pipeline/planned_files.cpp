#include "pipeline/planned_files.hpp"

#include "job/folder_contents.hpp"
#include "media/file_kinds.hpp"
#include "media/frame_lists.hpp"
#include "outputs/output_file.hpp"
#include "util/fail.hpp"
#include "util/text_file.hpp"

namespace vidette {

bool isUsable(const Input& input, const Stages& stages) {
  return !input.inFolder ||
         !((input.sound && stages.onSound.empty()) || (input.still && stages.onFrames.empty()));
}

void keepUsable(std::vector<Input>& files, std::size_t inputs, const StagesBySource& stages,
                const Notify& notify) {
  std::vector<std::string> sounds;
  std::vector<std::string> images;
  std::erase_if(files, [&](const Input& input) {
    if (isUsable(input, stages.at(input.settings))) return false;
    (input.sound ? sounds : images).push_back(input.path);
    return true;
  });
  if (!sounds.empty())
    notify(leftOutNote(sounds, "sound file, as no model takes audio",
                       "sound files, as no model takes audio"));
  if (!images.empty())
    notify(
        leftOutNote(images, "image, as no model takes images", "images, as no model takes images"));
  if (inputs > 0 && sounds.size() + images.size() == inputs)
    fail("there are no videos or ", sounds.empty() ? "sound files" : "images", " in ",
         std::filesystem::path((sounds.empty() ? images : sounds).front()).parent_path().string());
}

void noteUntracked(const std::vector<Input>& files, const Notify& notify) {
  const auto wantsTracks = [](const Input& input) {
    const SourceSettings& settings = *input.settings;
    return input.still && (!settings.site.lines.empty() || !settings.outputs.tracks.empty() ||
                           settings.hasPeriods());
  };
  if (std::ranges::any_of(files, wantsTracks))
    notify(
        "images are not tracked, so nothing in them crosses a line or has a track. If a "
        "folder's pictures are the frames of a video, set fps.");
}

void requireRunnable(const Input& file, const Notify& notify) {
  if (!file.problem.empty()) fail(file.problem);
  if (isFramePattern(file.path)) {
    framesAt(file.path, notify);
  } else if (!isPipe(file.path) && !std::filesystem::is_directory(file.path)) {
    requireFile(file.path, "input");
  }
  for (const std::string& path : {file.annotated, file.mot, file.heatmap}) {
    if (!path.empty()) requireWritable(path);
  }
}

}  // namespace vidette
