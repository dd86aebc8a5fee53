#include "streaming/plan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/fail.hpp"
#include "gst/elements/still_image.hpp"
#include "streaming/media_formats.hpp"
#include "streaming/overwrite_guard.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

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

/// Leaves out hidden files, and the folders that an earlier run's outputs are in.
std::vector<fs::path> mediaIn(const fs::path& folder, const Outputs& outputs) {
  std::vector<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    std::error_code ignored;
    if (entry->path().filename().string().starts_with('.') ||
        (entry->is_directory(ignored) && (fs::equivalent(*entry, outputs.annotated, ignored) ||
                                          fs::equivalent(*entry, outputs.snapshots, ignored)))) {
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
    for (const fs::path& file : mediaIn(location, outputs)) {
      const fs::path name = file.lexically_relative(location);
      found.push_back(foundAt(file, source.id.empty() ? "" : (source.id / name).string(), name));
      found.back().input.inFolder = true;
    }
  } catch (const std::runtime_error& error) {
    found.push_back(
        {{.path = location, .id = location, .inFolder = true, .problem = error.what()}, {}});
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
      fail<UsageError>("with several inputs or files, ", what, " must be a folder, not ", folder);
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

/// The files of the sources that send one kind of output to the same place.
struct Group {
  std::vector<Found*> members;
  std::set<const Recipe*> sources;

  bool wantsFolder(const std::string& output) const {
    return sources.size() > 1 || members.front()->input.inFolder || isFolder(output) ||
           output.ends_with('/');
  }
};

std::map<std::string, Group> groupedBy(std::string Outputs::* kind, std::vector<Found>& found) {
  std::map<std::string, Group> groups;
  for (Found& one : found) {
    const std::string& output = one.input.recipe->outputs.*kind;
    if (output.empty()) continue;
    groups[output].members.push_back(&one);
    groups[output].sources.insert(one.input.recipe.get());
  }
  return groups;
}

void nameAnnotated(const std::string& output, const Group& group) {
  if (output.find("://") != std::string::npos)
    fail<UsageError>("the annotated output is a URL; this version writes only files");
  if (group.wantsFolder(output)) {
    FolderNames names(output, "the annotated output");
    for (Found* found : group.members) {
      auto& [input, name] = *found;
      if (input.sound) continue;
      const OutputFormat* own = outputFormatOf(name);
      const char* usual = input.still ? ".png" : ".mp4";
      input.annotated =
          names.next(name, own != nullptr && own->still == input.still ? name.extension() : usual);
    }
    return;
  }
  Input& input = group.members.front()->input;
  const OutputFormat* format = outputFormatOf(output);
  // An input that cannot be read has no kind, and is reported when it is run.
  if (format == nullptr || (input.bytes > 0 && format->still != input.still)) {
    fail<UsageError>("cannot write ", input.still ? "an image" : "a video", " to ", output,
                     "; expected a name that ends in ", outputExtensions(input.still), " or /");
  }
  input.annotated = output;
}

void nameEach(std::string Input::* member, const std::string& folder, const Group& group,
              const char* what, const char* ending) {
  FolderNames names(folder, what);
  for (Found* found : group.members) found->input.*member = names.next(found->name, ending);
}

void nameOutputs(std::vector<Found>& found) {
  for (const auto& [output, group] : groupedBy(&Outputs::annotated, found))
    nameAnnotated(output, group);
  for (const auto& [output, group] : groupedBy(&Outputs::mot, found)) {
    group.members.front()->input.mot = output;
    if (group.wantsFolder(output)) nameEach(&Input::mot, output, group, "the MOT output", ".txt");
  }
  for (const auto& [output, group] : groupedBy(&Outputs::snapshots, found))
    nameEach(&Input::snapshotStart, output, group, "the snapshots", "_");
  for (const auto& [output, group] : groupedBy(&Outputs::counts, found)) {
    if (std::ranges::all_of(group.sources,
                            [](const Recipe* recipe) { return recipe->site.lines.empty(); }))
      fail<UsageError>("there is a file for counts, but no line to count at");
  }
}

/// The names of snapshots are not known ahead, only how they start.
void refuseOverwritingBySnapshots(const std::vector<Input>& inputs) {
  std::error_code unreachable;
  std::set<std::string> starts;
  for (const Input& input : inputs) {
    if (!input.snapshotStart.empty())
      starts.insert(fs::weakly_canonical(fs::absolute(input.snapshotStart), unreachable));
  }
  for (const Input& input : inputs) {
    const std::string path = starts.empty() ? "" : fs::weakly_canonical(input.path, unreachable);
    if (path.ends_with(".jpg") && starts.contains(path.substr(0, path.rfind('_') + 1)))
      fail<UsageError>("a snapshot could overwrite the input ", input.path,
                       ". Choose another folder.");
  }
}

void refuseOverwriting(const std::vector<Input>& inputs) {
  OverwriteGuard guard;
  std::set<const Recipe*> recipes;
  std::set<std::pair<std::size_t, std::string>> tables;  // Sources may share one of a kind.
  for (const Input& input : inputs) {
    guard.addInput(input.path);
    if (!recipes.insert(input.recipe.get()).second) continue;
    for (const Stage& stage : input.recipe->stages) guard.addInputs(stage);
    const std::vector<std::string> paths = input.recipe->tables();
    for (std::size_t kind = 0; kind < paths.size(); ++kind) tables.emplace(kind, paths[kind]);
  }
  for (const auto& [kind, path] : tables) guard.addOutput(path);
  for (const Input& input : inputs) {
    guard.addOutput(input.annotated);
    guard.addOutput(input.mot);
  }
}

}  // namespace

std::vector<Input> planInputs(const Job& job) {
  if (job.sources.empty()) fail<UsageError>("the job has no source");
  std::vector<Found> found;
  for (const Source& source : job.sources) {
    const auto recipe = std::make_shared<const Recipe>(Recipe::of(job, source));
    const std::size_t first = found.size();
    if (recipe->start && isFolder(source.location))
      fail<UsageError>("a start time dates one file, and ", source.location, " is a folder");
    expand(source, recipe->outputs, found);
    for (std::size_t i = first; i < found.size(); ++i) found[i].input.recipe = recipe;
  }
  nameOutputs(found);
  std::vector<Input> inputs(found.size());
  std::ranges::transform(found, inputs.begin(), &Found::input);
  refuseOverwriting(inputs);
  refuseOverwritingBySnapshots(inputs);
  return inputs;
}

}  // namespace vidette
