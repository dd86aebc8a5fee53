#include "gst/base/filter_element.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/sound_meta.hpp"
#include "gst/python/interpreter.hpp"
#include "gst/support/video_frame.hpp"
#include "preprocess/rgb_copy.hpp"
#include "util/fail.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

class Python final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.text("module", "Path of the Python file that defines the function", file_);
    properties.text("function",
                    "The function to call with each frame's record. It returns None, a dict, or "
                    "False to drop the frame",
                    function_);
  }

  void start() override {
    if (file_.empty()) fail<UsageError>("no Python file is set. Set the property 'module'.");
    requireFile(file_, "Python file");
    callback_ = std::make_unique<PythonCallback>(file_, function_);
  }

  void stop() override {
    FilterElement::stop();
    callback_.reset();
  }

 protected:
  GstFlowReturn chain(BufferRef buffer) override {
    if (stream().sound()) {
      // The sound itself always passes. Only a window's record can be dropped.
      SoundRecord record = soundRecordOf(buffer.get());
      std::erase_if(record.windows, [&](Scene& window) { return !keeps(window, nullptr); });
      setSoundRecord(buffer, std::move(record));
      return gst_pad_push(sourcePad(), buffer.release());
    }
    Annotations annotations = read(buffer.get());
    frame_ = buffer.get();
    if (keeps(annotations.scene(), readPixels)) {
      std::move(annotations).write(buffer);
      return gst_pad_push(sourcePad(), buffer.release());
    }
    if (GST_BUFFER_PTS_IS_VALID(frame_))
      gst_pad_push_event(sourcePad(),
                         gst_event_new_gap(GST_BUFFER_PTS(frame_), GST_BUFFER_DURATION(frame_)));
    return GST_PAD_IS_FLUSHING(sourcePad()) ? GST_FLOW_FLUSHING : GST_FLOW_OK;
  }

 private:
  bool keeps(Scene& scene, PythonCallback::ReadPixels pixels) {
    std::string answer = callback_->process(toJson(scene), pixels, this);
    if (!answer.starts_with('{')) return answer == "pass";
    scene.custom = std::move(answer);
    return true;
  }

  static bool readPixels(void* context, void* target) try {
    const Python& self = *static_cast<Python*>(context);
    const StreamState& state = self.stream();
    if (!gst_caps_can_intersect(state.caps(), parseCaps(kPixelCaps).get())) return false;
    const VideoFrame frame(self.frame_, state.info(), state.orientation(), GST_MAP_READ);
    readRgb(frame.view(), Rect::of(frame.view().size), target);
    return true;
  } catch (const std::exception&) {
    return false;
  }

  std::string file_;
  std::string function_ = "process";
  std::unique_ptr<PythonCallback> callback_;
  GstBuffer* frame_ = nullptr;  ///< During a call.
};

}  // namespace

GType pythonType() {
  static const GType kType = registerType({
      .name = "vdtpython",
      .typeName = "VdtPython",
      .title = "Python callback",
      .category = "Filter/Analyzer/Video",
      .description = "Calls a Python function with each frame's results",
      .pads = FilterElement::pads(kAnyRawCaps),
      .create = create<Python>,
  });
  return kType;
}

}  // namespace vidette
