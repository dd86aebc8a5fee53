#include "streaming/plan.hpp"

#include <algorithm>
#include <set>

#include "core/fail.hpp"
#include "gst/elements/still_image.hpp"
#include "streaming/media_formats.hpp"
#include "streaming/overwrite_guard.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxInterval = 100'000;

bool isFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// An input, and its name below the folder that it was found in.
struct Found {
  Input input;
  fs::path name;
};

Found foundAt(const fs::path& path, const std::string& id, const fs::path& name) {
  std::error_code unreadable;
  const std::uintmax_t bytes = fs::file_size(path, unreadable);
  return {{.path = path,
           .id = id.empty() ? path.string() : id,
           .bytes = unreadable ? 0 : bytes,
           .still = stillFormatOf(path) != nullptr,
           .sound = hasSoundExtension(path)},
          name};
}

/// Leaves out hidden files, and the folder that an earlier run's outputs are in.
std::vector<fs::path> mediaIn(const fs::path& folder, const fs::path& outputFolder) {
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    std::error_code ignored;
    if (entry->path().filename().string().starts_with('.') ||
        (entry->is_directory(ignored) && fs::equivalent(*entry, outputFolder, ignored))) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory(ignored) &&
               (hasMediaExtension(*entry) || hasSoundExtension(*entry))) {
      files.push_back(*entry);
    }
  }
  if (files.empty()) fail("there are no videos or images in ", folder.string());
  std::ranges::sort(files);
  return files;
}

void expand(const Source& source, const Outputs& outputs, std::vector<Found>& found) {
  const fs::path location = source.location;
  if (source.location.find("://") != std::string::npos) {
    fail<UsageError>("an input is a URL; this version reads only files and folders");
  }
  if (!isFolder(location))
    return found.push_back(foundAt(location, source.id, location.filename()));
  try {
    for (const fs::path& file : mediaIn(location, outputs.annotated)) {
      const fs::path name = file.lexically_relative(location);
      found.push_back(foundAt(file, source.id.empty() ? "" : (source.id / name).string(), name));
      found.back().input.inFolder = true;
    }
  } catch (const std::runtime_error& error) {
    found.push_back({{.path = location, .id = location, .problem = error.what()}, {}});
  }
}

/// Gives each input a file of its own in a folder, mirroring subfolders.
class FolderNames {
 public:
  FolderNames(const std::string& folder, const char* what) : folder_(folder) {
    std::error_code ignored;
    const bool looksLikeFile =
        outputFormatOf(folder_) != nullptr || folder_.extension() == ".txt" || folder == "-";
    if (!isFolder(folder_) && (looksLikeFile || fs::exists(folder_, ignored))) {
      fail<UsageError>("with several inputs, ", what, " must be a folder, not ", folder);
    }
  }

  std::string next(const fs::path& name, const std::string& extension) {
    const fs::path stem = folder_ / name.parent_path() / name.stem();
    std::string path = stem.string() + extension;
    for (int copy = 2; !taken_.insert(path).second; ++copy)
      path = concat(stem.string(), "-", copy, extension);
    return path;
  }

 private:
  fs::path folder_;
  std::set<std::string> taken_;
};

bool wantsFolder(const Job& job, const std::string& output) {
  return job.sources.size() > 1 || isFolder(job.sources.front().location) || isFolder(output) ||
         output.ends_with('/');
}

void nameAnnotated(const Job& job, std::vector<Found>& found) {
  const std::string& output = job.outputs.annotated;
  if (output.find("://") != std::string::npos) {
    fail<UsageError>("the annotated output is a URL; this version writes only files");
  }
  if (wantsFolder(job, output)) {
    FolderNames names(output, "the annotated output");
    for (auto& [input, name] : found) {
      if (input.sound) continue;
      const OutputFormat* own = outputFormatOf(name);
      const char* usual = input.still ? ".png" : ".mp4";
      input.annotated =
          names.next(name, own != nullptr && own->still == input.still ? name.extension() : usual);
    }
    return;
  }
  Input& input = found.front().input;
  const OutputFormat* format = outputFormatOf(output);
  // An input that cannot be read has no kind, and is reported when it is run.
  if (format == nullptr || (input.bytes > 0 && format->still != input.still)) {
    fail<UsageError>("cannot write ", input.still ? "an image" : "a video", " to ", output,
                     "; expected a name that ends in ", outputExtensions(input.still), " or /");
  }
  input.annotated = output;
}

void nameMot(const Job& job, std::vector<Found>& found) {
  if (!wantsFolder(job, job.outputs.mot)) {
    found.front().input.mot = job.outputs.mot;
    return;
  }
  FolderNames names(job.outputs.mot, "the MOT output");
  for (auto& [input, name] : found) input.mot = names.next(name, ".txt");
}

void checkValues(const Job& job) {
  if (job.sources.empty()) fail<UsageError>("the job has no source");
  constexpr std::size_t kMaxStages = 16;
  if (job.stages.size() > kMaxStages)
    fail<UsageError>("the job has ", job.stages.size(), " models; expected at most ", kMaxStages);
  for (const Stage& stage : job.stages) {
    if (stage.refresh < 0 || stage.refresh > kMaxInterval)
      fail<UsageError>("the refresh is ", stage.refresh, "; expected a number from 0 to ",
                       kMaxInterval);
    if (!stage.chained && (stage.refresh != 1 || !stage.objectClasses.empty()))
      fail<UsageError>("only a chained model has a refresh, or classes to run on");
    if (stage.confidence && !(*stage.confidence >= 0 && *stage.confidence <= 1)) {
      fail<UsageError>("the confidence is ", *stage.confidence, "; expected a number from 0 to 1");
    }
    if (stage.interval < 1 || stage.interval > kMaxInterval) {
      fail<UsageError>("the interval is ", stage.interval, "; expected a number from 1 to ",
                       kMaxInterval);
    }
  }
}

void refuseOverwriting(const Job& job, const std::vector<Input>& inputs) {
  OverwriteGuard guard;
  for (const Input& input : inputs) guard.addInput(input.path);
  for (const Stage& stage : job.stages) guard.addInputs(stage);
  guard.addOutput(job.outputs.json);
  guard.addOutput(job.outputs.csv);
  for (const Input& input : inputs) {
    guard.addOutput(input.annotated);
    guard.addOutput(input.mot);
  }
}

}  // namespace

std::vector<Input> planInputs(const Job& job) {
  checkValues(job);
  std::vector<Found> found;
  for (const Source& source : job.sources) expand(source, job.outputs, found);
  if (!job.outputs.annotated.empty()) nameAnnotated(job, found);
  if (!job.outputs.mot.empty()) nameMot(job, found);
  std::vector<Input> inputs(found.size());
  std::ranges::transform(found, inputs.begin(), &Found::input);
  refuseOverwriting(job, inputs);
  return inputs;
}

void keepUsable(std::vector<Input>& inputs, bool sees, bool listens) {
  const std::string first = inputs.front().path;
  std::erase_if(inputs, [&](const Input& input) {
    return input.inFolder && ((input.sound && !listens) || (input.still && !sees));
  });
  if (inputs.empty())
    fail("there are no videos or ", sees ? "images" : "sound files", " in ",
         fs::path(first).parent_path().string());
}

}  // namespace vidette
