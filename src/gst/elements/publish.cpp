#include <atomic>

#include "core/fail.hpp"
#include "gst/elements/elements.hpp"
#include "gst/meta/text_results.hpp"
#include "gst/support/filter_element.hpp"
#include "gst/support/video_frame.hpp"
#include "publish/output_file.hpp"
#include "vidette/gst.h"

namespace vidette {
namespace {

class Publish final : public FilterElement {
 public:
  void declare(Properties& properties) override {
    properties.choice("method", "Where records go", method_, "VdtPublishMethod",
                      {{"none", "Nowhere"}, {"file", "Append JSON lines to file-path"}});
    properties.text("file-path", "The file for method=file (unset or -: standard output)", path_);
    properties.flag("bulk", "Write out masks, maps, embeddings and tensors", record_.bulk);
    properties.counter("delivered", "Records written", [this] { return delivered_.load(); });
    properties.counter("errors", "Records that could not be written",
                       [this] { return errors_.load(); });
  }

  void start() override {
    delivered_ = errors_ = 0;
    if (method_ == Method::File) {
      file_.emplace(path_.empty() ? "-" : path_, OutputFile::Mode::Append);
    } else if (!path_.empty()) {
      postWarning(gst(), "file-path is set, but nothing is written without method=file");
    }
  }

  void stop() override {
    FilterElement::stop();
    file_.reset();
    text_ = {};
  }

 protected:
  void process(BufferRef& buffer) override {
    if (!file_) return;
    OutputFile& file = *file_;
    try {
      for (const Scene& scene : scenesOn(buffer.get())) {
        file.write(toJson(scene, record_) + "\n");
        ++delivered_;
      }
    } catch (const Error&) {
      ++errors_;
      throw;
    }
  }

 private:
  std::vector<Scene> scenesOn(GstBuffer* buffer) {
    if (stream().sound()) return windowsOf(buffer);
    if (isNamed(stream().caps(), "video/x-raw")) return {read(buffer).scene()};
    std::vector<Scene> scenes;
    for (SceneRecord& record : text_.take(buffer)) scenes.push_back(std::move(record.scene));
    return scenes;
  }

  enum class Method : std::uint8_t { None, File };

  Method method_ = Method::None;
  std::string path_;
  RecordOptions record_;
  TextResults text_;
  std::optional<OutputFile> file_;
  std::atomic<std::uint64_t> delivered_ = 0;
  std::atomic<std::uint64_t> errors_ = 0;
};

}  // namespace

GType publishType() {
  static const GType kType = registerType({
      .name = "vdtpublish",
      .typeName = "VdtPublish",
      .title = "Result publisher",
      .category = "Filter/Analyzer/Video",
      .description = "Writes one JSON record for each frame or window of sound",
      .pads = FilterElement::pads(concat(kAnyRawCaps, "; ", kTextCaps).c_str()),
      .create = create<Publish>,
  });
  return kType;
}

}  // namespace vidette
