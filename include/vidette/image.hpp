#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "vidette/error.hpp"
#include "vidette/job.hpp"
#include "vidette/scene.hpp"

namespace vidette {

/// A non-owning view of an image's pixels.
struct Picture {
  enum class Format : std::uint8_t { Rgb, Bgr, Rgbx, Bgrx };

  const std::uint8_t* pixels = nullptr;
  Size size{};
  std::size_t stride = 0;  ///< Bytes from row to row. 0 means no padding.
  Format format = Format::Rgb;
};

/// An RGB image that owns its pixels, without row padding.
struct Image {
  Size size{};
  std::vector<std::uint8_t> rgb{};

  Picture picture() const { return {rgb.data(), size}; }
};

/// The bytes of a JPEG file. A picture is shrunk to `longestSide`, unless that is 0.
VIDETTE_API std::string toJpeg(const Picture& picture, int longestSide = 0);

/// An image, or a video's first frame, upright.
VIDETTE_API Image readImage(const std::string& path);
/// A copy of the picture with a scene's results drawn on it, as in annotated video.
VIDETTE_API Image annotated(const Picture& picture, const Scene& scene);

/// Runs a model on single pictures. Any number of threads may use it at once.
class VIDETTE_API ImageModel {
 public:
  /// `note` is called with messages about downloads and assumptions about the model.
  explicit ImageModel(const Stage& stage, const std::function<void(const std::string&)>& note = {});
  /// Runs several models in order. Any but the first may be chained.
  ImageModel(const std::vector<Stage>& stages, const std::function<void(const std::string&)>& note);
  ~ImageModel();
  ImageModel(const ImageModel&) = delete;
  ImageModel& operator=(const ImageModel&) = delete;

  Scene run(const Picture& picture) const;
  /// Returns a warning once, after the first implausible results. Otherwise it returns "".
  std::string takeDoubt() const;

 private:
  struct Impl;

  std::unique_ptr<Impl> impl_;
};

}  // namespace vidette
