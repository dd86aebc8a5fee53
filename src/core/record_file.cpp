#include "core/record_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/record_reader.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxLineBytes = 64 * kMebibyte;
// Half a minute at 50 frames a second, which is the longest that a track stays hidden.
constexpr std::size_t kScenesAhead = 1500;
constexpr std::size_t kObjectsAhead = 50'000;

}  // namespace

bool isRecordFile(const std::filesystem::path& path) {
  std::string name = lowercase(path.filename().string());
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".jsonl") || name.ends_with(".ndjson")) return true;
  if (std::error_code absent; !std::filesystem::is_regular_file(path, absent)) return false;
  const std::string start = readStart(path, 32);
  return start.find(R"({"schema":)") <= 3;  // After any byte order mark.
}

RecordFile::RecordFile(std::string path, std::string only)
    : path_(std::move(path)), only_(std::move(only)), file_(gzopen(path_.c_str(), "rbe")) {
  if (!file_) fail("cannot read the records ", path_, ": ", std::strerror(errno));
}

void RecordFile::closeFile(gzFile_s* file) {
  gzclose(file);
}

std::uint64_t RecordFile::offset() const {
  return std::max<z_off_t>(gzoffset(file_.get()), 0);
}

std::string RecordFile::damage() const {
  if (damagedLines_ == 0) return "";
  return concat(damagedLines_, damagedLines_ == 1 ? " line" : " lines", " of ", path_,
                " could not be read, and so did not count. The first is ", firstDamage_);
}

bool RecordFile::readLine() {
  line_.clear();
  std::array<char, 16384> piece;
  for (z_off_t at = gztell(file_.get());
       !line_.ends_with('\n') && gzgets(file_.get(), piece.data(), piece.size()) != nullptr;) {
    const z_off_t before = std::exchange(at, gztell(file_.get()));
    line_.append(piece.data(), at - before);
    if (line_.size() > kMaxLineBytes) fail(path_, ", line ", lines_ + 1, " is longer than 64 MiB");
  }
  int status = Z_OK;
  const char* reason = gzerror(file_.get(), &status);
  if (status != Z_OK && line_.empty()) {
    if (records_ == 0) fail("cannot read ", reason);
    if (damagedLines_++ == 0) firstDamage_ = concat("at its end: ", reason);
  }
  ++lines_;
  return !line_.empty();
}

std::optional<Scene> RecordFile::readScene() {
  constexpr std::uint64_t kMostBadAtStart = 10;
  while (records_ > 0 || damagedLines_ < kMostBadAtStart) {
    if (!readLine()) break;
    // A power cut can leave zeros before a line.
    const std::string_view text =
        trim(std::string_view(line_).substr(std::min(line_.find_first_not_of('\0'), line_.size())));
    try {
      if (line_.find_first_not_of(" \t\r\n") == std::string::npos) continue;
      Scene scene = readRecord(text);
      ++records_;
      if (only_.empty() || scene.source == only_) return scene;
      otherSource_ = scene.source;
    } catch (const Error& error) {
      if (damagedLines_++ == 0) firstDamage_ = concat("line ", lines_, ": ", error.what());
    }
  }
  if (records_ == 0 && damagedLines_ == 0) fail(path_, " holds no records");
  if (records_ == 0)
    fail(path_,
         " does not hold records as --json writes them, one on each line in UTF-8. The first "
         "problem is at ",
         firstDamage_);
  if (given_ == 0 && ahead_.empty())
    fail(path_, " has no records of '", excerpt(only_), "'. It has some of '", otherSource_, "'");
  return std::nullopt;
}

// The records of 0.1 do not list hidden tracks. One that comes back was hidden meanwhile.
void RecordFile::keepTracksAlive(const Scene& scene) {
  if (scene.durationNs) return;
  const std::uint64_t place = given_ + ahead_.size();
  Trail& trail = trails_[scene.source];
  const std::pair frame(scene.generation, scene.sequence);
  if (std::exchange(trail.frame, frame) > frame) trail.tracks.clear();
  for (const std::uint64_t id : scene.hiddenTracks) trail.tracks[id] = place;
  for (const Object& object : scene.objects) {
    if (!object.trackingId) continue;
    const std::uint64_t id = *object.trackingId;
    const std::uint64_t last =
        std::exchange(trail.tracks.try_emplace(id, place).first->second, place);
    for (std::uint64_t i = last + 1; i >= given_ && i < place; ++i) {
      if (Scene& between = ahead_[i - given_]; between.source == scene.source)
        between.hiddenTracks.push_back(id);
    }
  }
  if (place % kScenesAhead != 0) return;
  for (auto& [source, own] : trails_)
    std::erase_if(own.tracks, [&](const auto& entry) { return entry.second < given_; });
  std::erase_if(trails_, [](const auto& entry) { return entry.second.tracks.empty(); });
}

void RecordFile::refuseIfSparse() const {
  std::map<std::string, std::uint64_t> counts;
  bool skips = false;
  for (const Scene& scene : ahead_) {
    if (scene.events.empty() || scene.durationNs) return;
    skips = skips || scene.sequence > counts[scene.source]++;
  }
  if (skips)
    fail(path_,
         " holds only the frames with events, so it cannot be analysed again. Write the records "
         "without --events-only.");
}

std::optional<Scene> RecordFile::next() {
  while (!ended_ && ahead_.size() < kScenesAhead && objectsAhead_ < kObjectsAhead) {
    std::optional<Scene> scene = readScene();
    ended_ = !scene;
    if (!scene) break;
    keepTracksAlive(*scene);
    objectsAhead_ += scene->objects.size();
    ahead_.push_back(std::move(*scene));
  }
  if (ahead_.empty()) return std::nullopt;
  if (given_++ == 0) refuseIfSparse();
  std::optional<Scene> scene = std::move(ahead_.front());
  ahead_.pop_front();
  objectsAhead_ -= scene->objects.size();
  return scene;
}

}  // namespace vidette
