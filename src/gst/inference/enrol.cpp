#include "gst/inference/enrol.hpp"

#include <map>

#include "core/objects.hpp"
#include "gst/source/first_frame.hpp"
#include "media/file_kinds.hpp"
#include "preprocess/crops.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxPictures = 100'000;

/// From NAME.jpg or NAME/any.jpg, by name.
std::multimap<std::string, fs::path> picturesIn(const fs::path& folder) {
  if (!fs::is_directory(folder)) fail("the gallery ", folder.string(), " is not a folder");
  std::multimap<std::string, fs::path> pictures;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && isStillImage(path)) {
      pictures.emplace(entry.depth() == 0 ? path.stem() : *path.lexically_relative(folder).begin(),
                       path);
    }
    if (pictures.size() > kMaxPictures)
      fail("the gallery ", folder.string(), " has over ", kMaxPictures, " pictures");
  }
  if (pictures.empty()) fail("the gallery ", folder.string(), " has no picture");
  return pictures;
}

std::optional<Sample> largestSubject(const ModelInfo& model,
                                     const std::shared_ptr<Executor>& finder,
                                     const ImageView& image,
                                     const std::vector<std::string>& classes) {
  std::vector<Object> objects =
      runOnce(finder, Sample::of(finder->model().info, image, Rect::of(image.size))).objects;
  std::erase_if(
      objects, [&](const Object& object) { return !classes.empty() && !isOneOf(object, classes); });
  if (objects.empty()) return std::nullopt;
  const auto largest = std::ranges::max_element(
      objects, {}, [](const Object& object) { return object.box.area() * object.confidence; });
  const std::optional<PlacedCrop> placed = placeObject(model.preprocess, image, *largest);
  return placed ? std::optional(Sample{image, placed->placement}) : std::nullopt;
}

}  // namespace

const Gallery* galleryOf(const std::shared_ptr<Executor>& embedder,
                         const std::shared_ptr<Executor>& finder,
                         const std::vector<std::string>& objectClasses, const Notify& notify) {
  const Model& model = embedder->model();
  if (model.options.gallery.empty()) return nullptr;
  return &embedder->gallery([&] {
    Gallery gallery;
    for (const auto& [name, path] : picturesIn(model.options.gallery)) {
      const FirstFrame picture(path);
      const ImageView& image = picture.view();
      const auto subject =
          finder ? largestSubject(model.info, finder, image, objectClasses) : std::nullopt;
      if (finder && !subject)
        notify(concat(finder->model().stage(), " finds nothing in ", path.string(),
                      "; using the whole picture"));
      if (gallery.identities.empty() || gallery.identities.back().name != name)
        gallery.identities.push_back({name});
      gallery.identities.back().embeddings.push_back(
          runOnce(embedder, subject.value_or(Sample::of(model.info, image, Rect::of(image.size))))
              .embedding);
    }
    return gallery;
  });
}

void identify(Scene& result, const Gallery* gallery, const ModelInfo& model) {
  if (gallery == nullptr || result.embedding.empty()) return;
  const Gallery::Match match = gallery->nearest(result.embedding);
  if (match.index < 0 || match.similarity < model.decoding.confidence) return;
  result.classifications.insert(
      result.classifications.begin(),
      {model.stage(), gallery->identities[match.index].name, match.index, match.similarity});
}

}  // namespace vidette
