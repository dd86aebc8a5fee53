#include <map>
#include <set>

#include "draw/picture_file.hpp"
#include "job/found_input.hpp"
#include "job/output_formats.hpp"
#include "util/fail.hpp"
#include "util/url.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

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
  std::set<const SourceSettings*> sources;

  bool hasSeveral() const {
    return sources.size() > 1 || members.front()->input.inFolder || members.front()->joins;
  }
  bool wantsFolder(const std::string& output) const {
    return hasSeveral() || isFolder(output) || output.ends_with('/');
  }
};

std::map<std::string, Group> groupedBy(std::string Outputs::* kind, std::vector<Found>& found) {
  std::map<std::string, Group> groups;
  for (Found& one : found) {
    const std::string& output = one.input.settings->outputs.*kind;
    if (output.empty()) continue;
    groups[output].members.push_back(&one);
    groups[output].sources.insert(one.input.settings.get());
  }
  return groups;
}

/// Several inputs each get a path of their own below the given one.
void nameStreams(std::string Input::* member, const std::string& base, const Group& group) {
  const std::size_t query = std::min(base.find('?', base.rfind('/') + 1), base.size());
  const std::string start = base.substr(0, base.find_last_not_of('/', query - 1) + 1);
  std::set<std::string> taken;
  for (Found* found : group.members) {
    Input& input = found->input;
    if (input.still || input.sound) {
      if (input.inFolder) continue;
      fail<UsageError>("only video can be streamed, and ", input.path, " is not a video");
    }
    const std::string stem = slugOf(input.live() ? input.id : found->name.stem().string());
    std::string name = stem;
    for (int copy = 2; !taken.insert(name).second; ++copy) name = concat(stem, "-", copy);
    input.*member = group.hasSeveral() ? concat(start, "/", name, base.substr(query)) : base;
  }
}

void nameAnnotated(const std::string& output, const Group& group) {
  if (Url::isOne(output)) return nameStreams(&Input::pushUrl, output, group);
  if (group.wantsFolder(output)) {
    FolderNames names(output, "the annotated output");
    for (Found* found : group.members) {
      auto& [input, name, joins] = *found;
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
  if (format == nullptr || ((input.bytes > 0 || input.live()) && format->still != input.still)) {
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

}  // namespace

void nameOutputs(std::vector<Found>& found) {
  for (const auto& [output, group] : groupedBy(&Outputs::annotated, found))
    nameAnnotated(output, group);
  for (const auto& [output, group] : groupedBy(&Outputs::serve, found)) {
    const std::string path = Endpoint::parse(output).path;
    nameStreams(&Input::servedPath, path.empty() ? "annotated" : path, group);
  }
  for (const auto& [output, group] : groupedBy(&Outputs::mot, found)) {
    group.members.front()->input.mot = output;
    if (group.wantsFolder(output)) nameEach(&Input::mot, output, group, "the MOT output", ".txt");
  }
  for (const auto& [output, group] : groupedBy(&Outputs::heatmap, found)) {
    group.members.front()->input.heatmap = output;
    if (group.wantsFolder(output)) {
      nameEach(&Input::heatmap, output, group, "the heat map", ".png");
    } else if (!isPictureName(output)) {
      fail<UsageError>("cannot write a heat map to ", output,
                       "; expected a name that ends in .png, .jpg or /");
    }
  }
  for (const auto& [output, group] : groupedBy(&Outputs::clips, found))
    nameEach(&Input::clipStart, output, group, "the clips", "_");
  for (const auto& [output, group] : groupedBy(&Outputs::snapshots, found))
    nameEach(&Input::snapshotStart, output, group, "the snapshots", "_");
}

}  // namespace vidette
