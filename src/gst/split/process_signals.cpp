#include "gst/split/process_signals.hpp"

#include <array>

#include "decoders/external/results.hpp"
#include "gst/split/ml_boxes.hpp"
#include "util/fail.hpp"

namespace vidette {
namespace {

struct Row {
  const char* name;
  std::optional<EntryKind> entries;  ///< None for tensors.
};

constexpr std::array kSignals{Row{"process-image-classification", EntryKind::Classification},
                              Row{"process-audio-classification", EntryKind::Classification},
                              Row{"process-object-detection", EntryKind::Detection},
                              Row{"process-pose-estimation", EntryKind::Pose},
                              Row{"process-segmentation", EntryKind::Segmentation},
                              Row{"process-depth-estimation", EntryKind::Depth},
                              Row{"process-tensors", std::nullopt}};

Owned<GstStructure, gst_structure_free> parametersOf(const TensorFrame& frame, std::size_t item,
                                                     const Given& input) {
  const Rect region = regionOf(input);
  const auto count = static_cast<guint>(frame.items.size());
  Owned<GstStructure, gst_structure_free> parameters(gst_structure_new(
      "mlparam",  //
      "input-tensor-width", G_TYPE_UINT, input.size.width, "input-tensor-height", G_TYPE_UINT,
      input.size.height,                                                               //
      "input-region-x", G_TYPE_INT, region.x, "input-region-y", G_TYPE_INT, region.y,  //
      "input-region-width", G_TYPE_INT, region.width, "input-region-height", G_TYPE_INT,
      region.height,                          //
      "timestamp", G_TYPE_UINT64, frame.pts,  //
      "sequence-index", G_TYPE_UINT, static_cast<guint>(item + 1), "sequence-num-entries",
      G_TYPE_UINT, count, nullptr));
  if (frame.stream)
    gst_structure_set(parameters.get(), "stream-id", G_TYPE_INT, *frame.stream, "stream-timestamp",
                      G_TYPE_UINT64, frame.pts, nullptr);
  const TensorItem& own = frame.items[item];
  if (own.share.objectId >= 0)
    gst_structure_set(parameters.get(), "parent-id", G_TYPE_INT, own.share.objectId, nullptr);
  if (own.placement.turned) {
    const Mapping back = own.placement.toTensor.inverse();
    GValue matrix{};
    g_value_init(&matrix, GST_TYPE_ARRAY);
    for (const double number :
         {back.xx, back.xy, back.x0, back.yx, back.yy, back.y0, 0.0, 0.0, 1.0}) {
      GValue entry{};
      g_value_set_double(g_value_init(&entry, G_TYPE_DOUBLE), number);
      gst_value_array_append_and_take_value(&matrix, &entry);
    }
    gst_structure_take_value(parameters.get(), "inverse-affine-matrix", &matrix);
  }
  return parameters;
}

}  // namespace

void ProcessSignal::addAll(GType type) {
  constexpr auto kFlags =
      static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_NO_RECURSE | G_SIGNAL_NO_HOOKS);
  for (const Row& row : kSignals) {
    g_signal_new(row.name, type, kFlags, 0, nullptr, nullptr, nullptr, G_TYPE_BOOLEAN, 3,
                 vidette_ml_frame_get_type(), GST_TYPE_STRUCTURE,
                 row.entries ? vidette_ml_results_get_type() : vidette_ml_frame_get_type());
  }
}

std::optional<ProcessSignal> ProcessSignal::connectedTo(GstElement* element) {
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    if (g_signal_has_handler_pending(
            element, g_signal_lookup(kSignals[i].name, G_OBJECT_TYPE(element)), 0, FALSE))
      return ProcessSignal(element, i);
  }
  return std::nullopt;
}

bool ProcessSignal::findsObjects() const {
  return kSignals[index_].entries == EntryKind::Detection ||
         kSignals[index_].entries == EntryKind::Pose;
}

void ProcessSignal::emit(const TensorFrame& frame, std::size_t item, const Given& input,
                         const DecoderSpec& spec, Scene& scene) const {
  const Row& row = kSignals[index_];
  const std::vector<HeldTensor>& tensors = frame.items[item].tensors;
  const auto call = [&](void* container) {
    gboolean done = FALSE;
    g_signal_emit_by_name(element_, row.name, makeMlFrame(tensors).get(),
                          parametersOf(frame, item, input).get(), container, &done);
    return done != FALSE;
  };
  bool done = false;
  if (row.entries) {
    const auto results = makeMlResults(*row.entries);
    done = call(results.get());
    addResults(resultsIn(*results), input, spec, scene);
  } else {
    std::vector<Tensor> given;
    for (const HeldTensor& tensor : tensors) given.push_back(tensor.view);
    std::vector<HeldTensor> made;
    for (const auto& tensor : makeTensorsFor(spec, given))
      made.push_back(HeldTensor::of(scene.tensors.emplace_back(tensor)));
    done = call(makeMlFrame(made).get());
  }
  if (!done) fail("the handler of ", row.name, " failed");
}

}  // namespace vidette
