#include "core/mapping.hpp"
#include "gst/base/convert_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/support/video_frame.hpp"

namespace vidette {
namespace {

/// Copies the part of a picture that starts at an even pixel into a smaller one.
void copyPixels(const ImageView& from, int x, int y, const ImageView& to) {
  const auto copy = [&](const Component& source, const Component& target) {
    const Sampling& sampling = source.sampling;
    const int columns = ((to.size.width - 1) >> sampling.shiftX) + 1;
    for (int row = 0; row <= (to.size.height - 1) >> sampling.shiftY; ++row) {
      const std::uint8_t* in = source.at(x >> sampling.shiftX, (y >> sampling.shiftY) + row);
      std::uint8_t* out = target.at(0, row);
      for (int i = 0; i < columns * sampling.step; i += sampling.step) out[i] = in[i];
    }
  };
  for (std::size_t i = 0; i < from.componentCount(); ++i)
    copy(from.components[i], to.components[i]);
  if (from.alpha.data != nullptr) copy(from.alpha, to.alpha);
}

class CropElement final : public ConvertElement {
 public:
  void declare(Properties& properties) override {
    properties.ratio(
        "aspect-ratio",
        "Expand each bounding box to this aspect ratio, as width/height (0/1: do not expand)",
        aspect_);
    properties.flag("enable", "Crop the objects. If false, frames pass through unchanged",
                    enabled_);
  }

 protected:
  GstFlowReturn chain(BufferRef buffer) override {
    if (!enabled_) return push(std::move(buffer), stream().caps());
    const Scene scene = read(buffer.get()).scene();
    std::vector<std::pair<const Object*, Rect>> cuts;
    for (const Object& object : scene.objects) {
      if (const Rect rect = rectFor(object, scene); !rect.empty()) cuts.emplace_back(&object, rect);
    }
    if (cuts.empty()) pushGap(buffer.get());
    for (const auto& [object, rect] : cuts) {
      const GstFlowReturn flow =
          pushCut(buffer.get(), scene, *object,
                  {object->id, rect.box(), scene.size, object == cuts.back().first});
      if (flow != GST_FLOW_OK) return flow;
    }
    return GST_FLOW_OK;
  }

  bool sinkQuery(GstQuery* query) override {
    // Frames that pass must suit downstream's own memory.
    return !enabled_ && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION
               ? gst_pad_has_current_caps(sourcePad()) && gst_pad_peer_query(sourcePad(), query)
               : ConvertElement::sinkQuery(query);
  }

 private:
  Rect rectFor(const Object& object, const Scene& scene) const {
    Box box = boundsOf(cornersOf(object.box, object.angle));
    if (aspect_.first > 0) {
      float ratio = static_cast<float>(aspect_.first) / static_cast<float>(aspect_.second);
      if (stepsOf(scene.orientation).transpose) ratio = 1 / ratio;
      const float width = std::max(box.width, box.height * ratio);
      box = boxAround(box.center(), width, width / ratio);
    }
    Rect rect = covering(box);
    // Moved inside the picture if it fits there, and to whole chroma samples.
    const auto fit = [](int& start, int& length, int side) {
      start = std::clamp(start, 0, std::max(side - length, 0));
      length = std::min(length + start % 2, side - start + start % 2);
      start -= start % 2;
    };
    fit(rect.x, rect.width, scene.size.width);
    fit(rect.y, rect.height, scene.size.height);
    return rect;
  }

  GstFlowReturn pushCut(GstBuffer* frame, const Scene& scene, const Object& object,
                        const Cut& cut) {
    const Rect rect = rounded(cut.box);
    const CapsRef caps(gst_caps_copy(stream().caps()));
    gst_caps_set_simple(caps.get(), "width", G_TYPE_INT, rect.width, "height", G_TYPE_INT,
                        rect.height, nullptr);
    // Left to a default, the matrix would follow the crop's height.
    if (const OwnedString colors{gst_video_colorimetry_to_string(&stream().info().colorimetry)})
      gst_caps_set_simple(caps.get(), "colorimetry", G_TYPE_STRING, colors.get(), nullptr);
    GstVideoInfo info;
    gst_video_info_from_caps(&info, caps.get());
    BufferRef out(gst_buffer_new_allocate(nullptr, info.size, nullptr));
    gst_buffer_memset(out.get(), 0, 0, info.size);
    copyTimes(frame, out.get());
    copyPixels(VideoFrame(frame, stream().info(), scene.orientation, GST_MAP_READ).view(), rect.x,
               rect.y, VideoFrame(out.get(), info, scene.orientation, GST_MAP_WRITE).view());

    // The object becomes the frame.
    Annotations annotations(out.get(), {.source = scene.source,
                                        .generation = scene.generation,
                                        .sequence = scene.sequence,
                                        .ptsNs = scene.ptsNs,
                                        .orientation = scene.orientation,
                                        .objects = object.objects,
                                        .classifications = object.classifications});
    mapScene(annotations.scene(), Mapping::translation(-rect.x, -rect.y), rect.size());
    annotations.record().cut = cut;
    std::move(annotations).write(out);
    return push(std::move(out), caps.get());
  }

  std::pair<int, int> aspect_{1, 1};
  bool enabled_ = true;
};

}  // namespace

GType cropType() {
  static const GType kType = registerType({
      .name = "vdtcrop",
      .typeName = "VdtCrop",
      .title = "Object cropper",
      .category = "Filter/Converter/Video",
      .description = "Crops each detected object out of a frame, and outputs one buffer per object",
      .pads = FilterElement::pads(kPixelCaps),
      .create = create<CropElement>,
  });
  return kType;
}

}  // namespace vidette
