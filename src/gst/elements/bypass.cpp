#include <map>

#include "gst/elements/elements.hpp"
#include "gst/inference/model_properties.hpp"
#include "gst/inference/result_signals.hpp"
#include "gst/support/element.hpp"
#include "gst/support/graph.hpp"
#include "gst/support/video_frame.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

class Bypass final : public Element {
 public:
  void declare(Properties& properties) override { settings_.declare(properties); }

  GstPad* requestPad(GstPadTemplate* kind, const char* /*name*/) override {
    if (started_ || pads_.contains(kind->name_template)) return nullptr;
    return pads_[kind->name_template] = addGhostPad(gst(), kind);
  }

  void releasePad(GstPad* pad) override { pads_.erase(GST_PAD_NAME(pad)); }

  void start() override {
    started_ = true;
    GstElement* mux = has("sink_bypass") ? addElement(gst(), metaMuxType()) : nullptr;
    GstElement* last = mux;
    if (mux != nullptr) {
      setGhostTarget(pads_["sink_bypass"], mux);
      leadOut(mux, "src_bypass");
    }
    if (has("sink_model")) {
      GstElement* infer = addModelPath(mux);
      if (last == nullptr) last = infer;
    }
    if (last == nullptr) fail<UsageError>("neither sink_model nor sink_bypass is linked");
    addProbe(gst(), padOf(last, "src").get(), GST_PAD_PROBE_TYPE_BUFFER,
             [this](GstPadProbeInfo* info) {
               emitResults(gst(), gst_pad_probe_info_get_buffer(info));
               return GST_PAD_PROBE_OK;
             });
  }

  void stop() override {
    for (const auto& [name, pad] : pads_) gst_ghost_pad_set_target(GST_GHOST_PAD(pad), nullptr);
    removeChildren(gst());
    started_ = false;
  }

 private:
  bool has(const std::string& name) const { return pads_.contains(name); }

  /// Leads an element to a source pad, or to nothing if that was not asked for.
  void leadOut(GstElement* element, const std::string& name) {
    if (has(name)) return setGhostTarget(pads_[name], element);
    link({element,
          addElement(gst(), "fakesink", {{"async", "false"}, {"enable-last-sample", "false"}})});
  }

  GstElement* addModelPath(GstElement* mux) {
    GstElement* infer = addElement(gst(), inferType());
    useSettings(infer, settings_);
    setGhostTarget(pads_["sink_model"], infer);
    onBuffers(gst(), padOf(infer, "sink").get(), [this, infer](GstBuffer* /*frame*/) {
      applyChanges([&](const std::vector<const char*>& names) {
        for (const char* name : names) {
          GValue value = G_VALUE_INIT;
          g_object_get_property(G_OBJECT(gst()), name, &value);
          g_object_set_property(G_OBJECT(infer), name, &value);
          g_value_unset(&value);
        }
      });
    });
    if (mux == nullptr) {
      leadOut(infer, "src_model");
    } else if (!has("src_model")) {
      link(padOf(infer, "src").get(), PadRef(gst_element_request_pad_simple(mux, "data_%u")).get());
    } else {
      GstElement* tee = addElement(gst(), "tee");
      GstElement* queue = addElement(gst(), "queue");
      link({infer, tee});
      link(PadRef(gst_element_request_pad_simple(tee, "src_%u")).get(),
           PadRef(gst_element_request_pad_simple(mux, "data_%u")).get());
      link({tee, queue});
      leadOut(queue, "src_model");
    }
    return infer;
  }

  InferSettings settings_;
  std::map<std::string, GstPad*> pads_;
  bool started_ = false;
};

}  // namespace

GType bypassType() {
  static const GType kType = registerType({
      .name = "vdtbypass",
      .typeName = "VdtBypass",
      .title = "Inference with a bypass",
      .category = "Filter/Analyzer/Video",
      .description = "Runs inference on the frames from sink_model, and attaches the results to "
                     "the frames from sink_bypass",
      .isBin = true,
      .pads = {{"sink_model", GST_PAD_SINK, kPixelCaps, GST_PAD_REQUEST},
               {"src_model", GST_PAD_SRC, kPixelCaps, GST_PAD_REQUEST},
               {"sink_bypass", GST_PAD_SINK, kAnyVideoCaps, GST_PAD_REQUEST},
               {"src_bypass", GST_PAD_SRC, kAnyVideoCaps, GST_PAD_REQUEST}},
      .create = create<Bypass>,
      .addSignals = addResultSignals,
  });
  return kType;
}

}  // namespace vidette
