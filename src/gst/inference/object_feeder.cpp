#include <atomic>
#include <map>
#include <utility>

#include "core/objects.hpp"
#include "gst/inference/enrol.hpp"
#include "gst/inference/feeder.hpp"
#include "gst/support/video_frame.hpp"
#include "preprocess/crops.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

constexpr std::size_t kMaxObjects = 300;
/// Longer than any tracker remembers.
constexpr std::uint64_t kForgetFrames = 1000;

/// What a model last said of a tracked object, or of a part of one.
struct Kept {
  // The sink thread's.
  std::uint64_t seenAt = 0;
  std::optional<std::uint64_t> askedAt{};
  // The source task's.
  Scene result{};
  Box box{};
  std::atomic<bool> empty = false;
};

/// A track's id, and the way down from its object.
using Key = std::vector<std::uint64_t>;

struct Subject {
  Object* object;
  Key key;  ///< Empty outside a track.
  std::shared_ptr<Kept> kept{};
  std::optional<Crop> crop{};  ///< Set if the model is run on it.
};

void attachTo(const Subject& subject, Scene found, Scene& scene) {
  Object& object = *subject.object;
  if (subject.crop) {
    std::ranges::move(std::exchange(found.candidates, {}), std::back_inserter(scene.candidates));
    object.crops.push_back(*subject.crop);
    if (subject.kept) {
      subject.kept->result = found;
      subject.kept->box = object.box;
      subject.kept->empty = found == Scene{};
    }
  } else if (subject.kept && subject.kept->box.area() > 0) {
    found = subject.kept->result;
    mapObjects(found, Mapping::between(subject.kept->box, object.box), Rect::of(scene.size).box());
    forEachObject(found.objects, [](Object& child) { child.predicted = true; });
  }
  absorb(object, std::move(found));
}

/// Shows a model each object of a frame.
class ObjectFeeder final : public Feeder {
 public:
  ObjectFeeder(const ModelInfo& model, FeederOptions options)
      : model_(model), options_(std::move(options)), cadence_(options_.interval) {}

  Work take(GstBuffer* buffer, StreamState& stream, bool overloaded) override {
    const auto annotations = std::make_shared<Annotations>(stream.read(buffer));
    std::vector<Subject> subjects = subjectsIn(annotations->record());
    Work work;
    const bool due = cadence_.isDue(overloaded, work);
    ++frame_;
    std::shared_ptr<VideoFrame> frame;
    for (Subject& subject : subjects) {
      subject.kept = keptFor(subject.key);
      if (!due || !needsModel(subject)) continue;
      if (!frame) frame = stream.map(buffer, GST_MAP_READ);
      ImageView image = frame->view();
      image.orientation = annotations->record().likelyOrientation.value_or(image.orientation);
      const auto placed = placeObject(model_.preprocess, image, *subject.object);
      if (!placed) continue;
      subject.crop = {model_.stage(), placed->crop.box, placed->crop.angle};
      if (subject.kept) subject.kept->askedAt = frame_;
      work.shares.push_back({subject.object->id});
      work.tasks.push_back({{image, placed->placement}, frame});
    }
    std::erase_if(kept_,
                  [&](const auto& entry) { return frame_ - entry.second->seenAt > kForgetFrames; });

    work.attach = [&model = model_, gallery = options_.gallery, annotations, subjects](
                      BufferRef& out, std::span<Scene> results) {
      std::size_t left = results.size();
      // Children first, since adding to a parent moves them.
      for (auto subject = subjects.rbegin(); subject != subjects.rend(); ++subject) {
        Scene found = subject->crop ? std::move(results[--left]) : Scene{};
        identify(found, gallery, model);
        attachTo(*subject, std::move(found), annotations->scene());
      }
      if (model.family().findsObjects()) annotations->record().chainedStage = model.stage();
      std::move(*annotations).write(out);
    };
    return work;
  }

 private:
  void collect(std::vector<Object>& objects, const Key& parent, int depth,
               const std::string& latest, std::vector<Subject>& subjects) const {
    for (std::size_t i = 0; i < objects.size(); ++i) {
      Object& object = objects[i];
      Key key = object.trackingId ? Key{*object.trackingId} : parent;
      if (!object.trackingId && !key.empty()) key.push_back(i);
      const bool isLatest = latest.empty() ? depth == 0 : depth > 0 && object.stage == latest;
      if (options_.objectClasses.empty() ? isLatest : isOneOf(object, options_.objectClasses))
        subjects.push_back({&object, key});
      collect(object.objects, key, depth + 1, latest, subjects);
    }
  }

  /// Parents before their children.
  std::vector<Subject> subjectsIn(SceneRecord& record) {
    std::vector<Subject> subjects;
    collect(record.scene.objects, {}, 0, record.chainedStage, subjects);
    if (subjects.size() <= kMaxObjects) return subjects;
    if (!std::exchange(warned_, true)) {
      options_.warn(concat("a frame has ", subjects.size(), " objects; ", model_.stage(),
                           " runs on the ", kMaxObjects, " most confident"));
    }
    std::ranges::stable_sort(subjects, std::greater{},
                             [](const Subject& subject) { return subject.object->confidence; });
    subjects.erase(subjects.begin() + kMaxObjects, subjects.end());
    std::vector<Subject> ordered;
    forEachObject(record.scene.objects, [&](Object& object) {
      const auto found = std::ranges::find(subjects, &object, &Subject::object);
      if (found != subjects.end()) ordered.push_back(*found);
    });
    return ordered;
  }

  std::shared_ptr<Kept> keptFor(const Key& key) {
    if (key.empty()) return nullptr;
    std::shared_ptr<Kept>& kept = kept_[key];
    if (!kept) kept = std::make_shared<Kept>();
    kept->seenAt = frame_;
    return kept;
  }

  bool needsModel(const Subject& subject) const {
    // Nobody has seen what is in a predicted box.
    if (subject.object->predicted) return false;
    if (!subject.kept || !subject.kept->askedAt) return true;
    if (options_.refresh == 0) return subject.kept->empty.exchange(false);
    return frame_ - *subject.kept->askedAt >= options_.refresh;
  }

  const ModelInfo& model_;
  FeederOptions options_;
  Cadence cadence_;
  std::map<Key, std::shared_ptr<Kept>> kept_;
  std::uint64_t frame_ = 0;
  bool warned_ = false;
};

}  // namespace

std::unique_ptr<Feeder> makeObjectFeeder(const ModelInfo& model, const FeederOptions& options) {
  return std::make_unique<ObjectFeeder>(model, options);
}

}  // namespace vidette
