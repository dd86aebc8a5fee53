// A decoder's settings and side files, as the Qualcomm IM SDK has them.

#include <algorithm>
#include <cstring>

#include "model/readers/readers.hpp"
#include "util/fail.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

std::vector<JsonValue> entriesOf(const JsonValue& json) {
  return json ? json.items() : std::vector<JsonValue>{};
}

int keypointIn(const JsonValue& json) {
  return json.integer(0, kMaxKeypoints - 1);
}

/// A file of numbers in this machine's byte order.
class BinaryFile {
 public:
  explicit BinaryFile(const fs::path& path) : path_(path) {
    constexpr std::size_t kMaxBytes = 256 * kMebibyte;
    requireFile(path, "database");
    if (fs::file_size(path) > kMaxBytes) fail(path.string(), " is larger than 256 MiB");
    bytes_ = readStart(path, fs::file_size(path));
  }

  std::size_t left() const { return bytes_.size() - position_; }

  template <typename T>
  std::vector<T> take(std::size_t count) {
    if (count > left() / sizeof(T)) fail("the database ", path_.string(), " is cut short");
    std::vector<T> values(count);
    std::copy_n(bytes_.data() + position_, count * sizeof(T),
                reinterpret_cast<char*>(values.data()));
    position_ += count * sizeof(T);
    return values;
  }

 private:
  fs::path path_;
  std::string bytes_;
  std::size_t position_ = 0;
};

Gallery::Identity readFace(const fs::path& path) {
  constexpr std::size_t kIdentity = 512;
  constexpr std::size_t kLiveness = 32;
  constexpr std::size_t kNameBytes = 20;
  BinaryFile file(path);
  const auto header = file.take<std::uint32_t>(3);
  if (header[1] != kIdentity || header[2] != kLiveness)
    fail(path.string(), " is not a face database: its vectors have ", header[1], " and ", header[2],
         " values; expected 512 and 32");
  const std::vector<char> name = file.take<char>(kNameBytes);
  Gallery::Identity person{.name = {name.begin(), std::ranges::find(name, '\0')},
                           .liveness = file.take<float>(kLiveness)};
  normalize(person.liveness);
  for (std::uint32_t left = file.take<std::uint32_t>(1)[0]; left > 0; --left) {
    file.take<float>(kIdentity);  // Of the upper half of the face.
    if (std::vector<float> whole = file.take<float>(kIdentity); normalize(whole))
      person.embeddings.push_back(std::move(whole));
  }
  return person;
}

std::vector<float> readBasis(const fs::path& path, std::size_t coefficients) {
  BinaryFile file(path);
  const std::size_t vertexBytes = 3 * coefficients * sizeof(float);
  if (file.left() % vertexBytes != 0 || file.left() / vertexBytes < FaceBasis::kLeastVertices) {
    fail(path.string(), " has ", file.left(), " bytes; expected ", vertexBytes,
         " for each of at least ", FaceBasis::kLeastVertices, " vertices");
  }
  return file.take<float>(file.left() / sizeof(float));
}

void readDatabases(const Settings& settings, DecoderSpec& spec) {
  const JsonValue databases = settings.json["databases"];
  FaceBasis& basis = spec.faceBasis;
  for (const JsonValue& entry : entriesOf(databases)) {
    if (entry["database"]) {
      const int id = static_cast<int>(spec.faces.identities.size());
      const std::string name =
          spec.faces.identities.emplace_back(readFace(settings.folder / entry["database"].string()))
              .name;
      if (spec.labels.has(id) && spec.labels.names[id] != name)
        fail(entry["database"].string(), " is of '", validUtf8(name), "', but the label ", id,
             " is '", spec.labels.names[id], "'");
      continue;
    }
    const std::string name = entry["name"].string();
    const fs::path path = settings.folder / entry["location"].string();
    if (name == "mean-face") {
      basis.mean = readBasis(path, 1);
    } else if (name == "shape-basis") {
      basis.shape = readBasis(path, FaceBasis::kShapes);
    } else if (name == "blend-shape") {
      basis.expression = readBasis(path, FaceBasis::kExpressions);
    } else {
      entry["name"].refuse("mean-face, shape-basis or blend-shape");
    }
  }
  if (basis.mean.empty() != basis.shape.empty() || basis.mean.empty() != basis.expression.empty())
    databases.refuse("all three of mean-face, shape-basis and blend-shape");
}

/// The edges in the order of a walk, depth first, from keypoint 0.
void walkTree(const std::map<int, std::vector<int>>& children, int from, const JsonValue& origin,
              std::vector<Link>& edges) {
  if (!children.contains(from)) return;
  for (const int to : children.at(from)) {
    if (to == 0 || std::ranges::count(edges, to, &Link::to) > 0)
      origin.refuse("a tree, with one path to each keypoint");
    edges.push_back({from, to});
    walkTree(children, to, origin, edges);
  }
}

void readSkeleton(const JsonValue& json, DecoderSpec& spec) {
  for (const JsonValue& entry : entriesOf(json["connections"]))
    spec.links.push_back({keypointIn(entry["id"]), keypointIn(entry["connection"])});
  std::map<int, std::vector<int>> children;
  for (const JsonValue& entry : entriesOf(json["posenet"])) {
    const int id = keypointIn(entry["id"]);
    if (entry["connection"] && !json["connections"])
      spec.links.push_back({id, keypointIn(entry["connection"])});
    for (const JsonValue& child : entriesOf(entry["links"]))
      children[id].push_back(keypointIn(child));
  }
  walkTree(children, 0, json["posenet"], spec.poseTree);
  for (const JsonValue& entry : entriesOf(json["landmarks"])) {
    std::vector<std::string>& names =
        spec.keypointsOfClass[entry["id"].integer(0, kMaxClasses)].names;
    for (const JsonValue& point : entry["landmarks_names"].items()) {
      const auto index = static_cast<std::size_t>(keypointIn(point["id"]));
      names.resize(std::max(names.size(), index + 1));
      names[index] = point["name"].string();
    }
  }
}

}  // namespace

void readSettings(const Settings& settings, DecoderSpec& spec) {
  const JsonValue& json = settings.json;
  if (!json.isObject()) json.refuse(R"(an object, such as {"confidence": 70})");
  json.allowOnly({"confidence", "text_threshold", "link_threshold", "low_text", "landmarks",
                  "connections", "posenet", "databases"});
  if (json["confidence"]) spec.confidence = json["confidence"].between(0, 100) / 100;
  if (json["text_threshold"]) spec.text.peak = json["text_threshold"].between(0, 1);
  if (json["link_threshold"]) spec.text.link = json["link_threshold"].between(0, 1);
  if (json["low_text"]) spec.text.low = json["low_text"].between(0, 1);
  readSkeleton(json, spec);
  readDatabases(settings, spec);
}

}  // namespace vidette
