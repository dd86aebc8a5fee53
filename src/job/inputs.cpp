#include "job/inputs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "job/folder_contents.hpp"
#include "job/live_location.hpp"
#include "job/output_formats.hpp"
#include "job/overwrite_guard.hpp"
#include "media/file_kinds.hpp"
#include "media/frame_lists.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "vidette/camera.hpp"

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
  bool joins = false;  ///< It is added to a job whose other sources may share its outputs.
};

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
    fail<UsageError>("a start time dates a file, and ", live.name, " has its own clock");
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
      fail<UsageError>("only video can be streamed, and ", input.path, " is none");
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
  for (const auto& [output, group] : groupedBy(&Outputs::snapshots, found))
    nameEach(&Input::snapshotStart, output, group, "the snapshots", "_");
}

void refuseCountingNothing(std::vector<Found>& found) {
  for (const auto& [output, group] : groupedBy(&Outputs::counts, found)) {
    if (std::ranges::all_of(group.sources, [](const SourceSettings* settings) {
          return settings->site.lines.empty();
        }))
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

void refuseOverwriting(const Job& job, const std::vector<Input>& inputs) {
  OverwriteGuard guard;
  std::set<const SourceSettings*> allSettings;
  std::set<std::pair<std::size_t, std::string>> tables;  // Sources may share one of a kind.
  for (const Input& input : inputs) {
    if (!input.live()) guard.addInput(input.path);
    if (!allSettings.insert(input.settings.get()).second) continue;
    for (const Stage& stage : input.settings->stages) guard.addInputs(stage);
    const std::vector<std::string> paths = input.settings->tables();
    for (std::size_t kind = 0; kind < paths.size(); ++kind) tables.emplace(kind, paths[kind]);
  }
  for (const auto& [kind, path] : tables) guard.addOutput(path);
  for (const Input& input : inputs) {
    guard.addOutput(input.annotated);
    guard.addOutput(input.mot);
  }
  guard.addOutput(job.telemetry);
  refuseOverwritingBySnapshots(inputs);
}

void addSource(const Job& job, const Source& source, std::vector<Found>& found) {
  const auto settings = std::make_shared<const SourceSettings>(SourceSettings::of(job, source));
  const std::size_t first = found.size();
  expand(source, settings->outputs, found);
  if (settings->start && found.back().input.inFolder)
    fail<UsageError>("a start time dates one file, and ", source.location, " is a folder");
  for (std::size_t i = first; i < found.size(); ++i) found[i].input.settings = settings;
}

std::vector<Input> withOutputs(std::vector<Found> found) {
  nameOutputs(found);
  std::vector<Input> inputs(found.size());
  std::ranges::transform(found, inputs.begin(), &Found::input);
  return inputs;
}

}  // namespace

std::vector<Input> planInputs(const Job& job) {
  if (job.sources.empty() && !job.keepOpen) fail<UsageError>("the job has no source");
  if (!job.metrics.empty()) Endpoint::parse(job.metrics);
  if (std::ranges::count(job.sources, "-", &Source::location) > 1)
    fail<UsageError>("standard input can be read only once");
  std::vector<Found> found;
  for (const Source& source : job.sources) addSource(job, source, found);
  if (!job.keepOpen) refuseCountingNothing(found);
  const std::vector<Input> inputs = withOutputs(std::move(found));
  refuseOverwriting(job, inputs);
  return inputs;
}

std::vector<JobPart> splitJob(const Job& job) {
  std::vector<JobPart> parts;
  const std::vector<Input> inputs = planInputs(job);
  for (const Input& input : inputs) {
    const SourceSettings& settings = *input.settings;
    if (input.path == "-") fail<UsageError>("a job that reads standard input cannot be split");
    // As a source, the folder would stand for those inputs again.
    if (input.inFolder && isFolder(input.path) && &input != &inputs.back() &&
        (&input + 1)->path.starts_with((fs::path(input.path) / "").string()))
      fail<UsageError>("the job cannot be split, since ", input.path,
                       " holds frames beside other inputs");
    Source source = settings.source;
    source.location = input.live() ? input.liveLocation : input.path;
    source.id = input.id;
    source.stages = settings.stages;
    source.site = settings.site;
    source.outputs = settings.outputs;
    source.camera = nullptr;
    source.off.clear();
    source.backgroundSeconds = 0;
    Outputs& outputs = source.outputs;
    outputs.annotated = input.annotated + input.pushUrl;
    outputs.mot = input.mot;
    // Names that would clash get a folder of their own.
    const fs::path start = input.snapshotStart;
    const bool plain =
        input.live() || start.filename() == fs::path(input.path).stem().string() + "_";
    outputs.snapshots = plain ? start.parent_path() : start;
    if (settings.site.lines.empty()) outputs.counts.clear();
    // What a source turned off may have left these idle.
    if (outputs.counts.empty()) outputs.everySeconds = 0;
    if (outputs.publish.empty()) outputs.spool.clear();
    if (!settings.draws() && outputs.snapshots.empty()) outputs.blur = outputs.pixelate = {};
    parts.push_back({{.sources = {source},
                      .track = settings.track,
                      .skipDecoding = settings.skipDecoding,
                      .gpuFrames = settings.gpuFrames},
                     input.live(),
                     input.notes});
  }
  return parts;
}

std::vector<Input> planAddition(const Job& job, const Source& source, std::vector<Input> others) {
  std::vector<Found> found;
  addSource(job, source, found);
  const Outputs& own = source.outputs;
  const bool sharesOutputs = (own.annotated.empty() && !job.outputs.annotated.empty()) ||
                             (own.serve.empty() && !job.outputs.serve.empty()) ||
                             (own.mot.empty() && !job.outputs.mot.empty());
  for (Found& one : found) {
    one.joins = sharesOutputs;
    if (std::ranges::count(others, one.input.id, &Input::id) > 0)
      fail<UsageError>("a source with the id '", one.input.id, "' is running");
  }
  const std::vector<Input> inputs = withOutputs(std::move(found));
  others.insert(others.end(), inputs.begin(), inputs.end());
  refuseOverwriting(job, others);
  return inputs;
}

}  // namespace vidette
