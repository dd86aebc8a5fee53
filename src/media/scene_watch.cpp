#include "media/scene_watch.hpp"

#include "analytics/still_scene.hpp"

namespace vidette {
namespace {

/// Green stands in for luma.
ImageView lumaOf(const DecodedPicture& picture) {
  const std::string_view layout = picture.layout;
  const bool packedRgb = layout.starts_with("RGB") || layout.starts_with("BGR");
  const int step = packedRgb                              ? static_cast<int>(layout.size())
                   : layout == "YUY2" || layout == "UYVY" ? 2
                                                          : 1;
  const auto& [bytes, stride] = picture.planes.front();
  ImageView image{.size = picture.size, .color = {.model = ColorModel::Gray}};
  image.components[0] = {
      const_cast<std::uint8_t*>(bytes.data()) + (packedRgb || layout == "UYVY" ? 1 : 0),
      stride,
      {.step = step}};
  return image;
}

class LumaWatch final : public SceneWatch {
 public:
  explicit LumaWatch(bool fine) : scene_(fine) {}

  bool hasChanged(const DecodedPicture& picture, std::int64_t timeNs) override {
    return scene_.hasChanged(lumaOf(picture), timeNs);
  }

  bool isUnchanged(const DecodedPicture& picture) override {
    return scene_.isUnchanged(lumaOf(picture));
  }

 private:
  StillScene scene_;
};

}  // namespace

std::unique_ptr<SceneWatch> makeSceneWatch(bool fine) {
  return std::make_unique<LumaWatch>(fine);
}

}  // namespace vidette
