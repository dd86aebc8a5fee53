#include <glib.h>
#include <zip.h>

#include <utility>

#include "model/readers/flat_table.hpp"
#include "model/readers/label_file.hpp"
#include "model/readers/python_literal.hpp"
#include "model/readers/readers.hpp"
#include "util/owned.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

// Field numbers in the model's schema.
constexpr int kSubgraphs = 2, kBuffers = 4, kMetadata = 6;
constexpr int kTensors = 0, kInputs = 1, kOutputs = 2;
constexpr int kTensorName = 3, kShapeSignature = 7, kQuantization = 4, kScale = 2, kZeroPoint = 3;
constexpr int kMetadataName = 0, kMetadataBuffer = 1, kBufferData = 0;
// And in the schema of its metadata.
constexpr int kDescribedSubgraphs = 3, kDescribedInputs = 2, kDescribedOutputs = 3;
constexpr int kProcessUnits = 4, kUnitKind = 0, kUnitOptions = 1, kMean = 0, kDeviation = 1;
constexpr int kFiles = 6, kFileName = 0, kFileKind = 2;
constexpr std::uint8_t kNormalizationUnit = 1, kAxisLabels = 2, kValueLabels = 3;

class MappedModel {
 public:
  explicit MappedModel(const std::filesystem::path& path)
      : file_(g_mapped_file_new(path.c_str(), FALSE, nullptr)) {
    if (!file_) fail("cannot read it");
  }

  FlatTable root() const {
    // Larger models keep their weights after the FlatBuffers part.
    const std::size_t size = std::min<std::size_t>(g_mapped_file_get_length(file_.get()),
                                                   FLATBUFFERS_MAX_BUFFER_SIZE - 1);
    return FlatTable::root(
        {reinterpret_cast<std::uint8_t*>(g_mapped_file_get_contents(file_.get())), size});
  }

 private:
  Owned<GMappedFile, g_mapped_file_unref> file_;
};

/// A text from the zip archive at the model's end.
std::optional<std::string> packedText(const std::filesystem::path& path, const std::string& name) {
  const Owned<zip_t, zip_discard> archive(zip_open(path.c_str(), ZIP_RDONLY, nullptr));
  zip_stat_t entry;
  if (!archive || zip_stat(archive.get(), name.c_str(), 0, &entry) != 0) return std::nullopt;
  if (entry.size > 16 * kMebibyte) fail("its packed file ", name, " is larger than 16 MiB");
  const Owned<zip_file_t, zip_fclose> file(zip_fopen_index(archive.get(), entry.index, 0));
  std::string bytes(entry.size, '\0');
  if (!file ||
      std::cmp_not_equal(zip_fread(file.get(), bytes.data(), bytes.size()), bytes.size())) {
    fail("its packed file ", name, " is damaged");
  }
  return decodeText(std::move(bytes), "its packed file " + name);
}

void readNormalization(const FlatTable& input, Description& facts) {
  for (const FlatTable& unit : input.tables(kProcessUnits)) {
    if (unit.scalar<std::uint8_t>(kUnitKind) != kNormalizationUnit) continue;
    const auto mean = unit.table(kUnitOptions).values<float>(kMean);
    const auto deviation = unit.table(kUnitOptions).values<float>(kDeviation);
    if (mean.empty() || deviation.empty() || !(std::ranges::min(deviation) > 0)) continue;
    Normalization normalization;
    for (std::size_t i = 0; i < 3; ++i) {
      normalization.mean[i] = mean[i % mean.size()];
      normalization.deviation[i] = deviation[i % deviation.size()];
    }
    facts.normalization.offer(normalization, "the model's metadata");
    facts.order.offer(ChannelOrder::Rgb, "the model's metadata");  // It knows no other.
  }
}

void readDescribedGraph(const FlatTable& graph, const std::filesystem::path& path,
                        Description& facts) {
  for (const FlatTable& input : graph.tables(kDescribedInputs)) readNormalization(input, facts);
  for (const FlatTable& output : graph.tables(kDescribedOutputs)) {
    for (const FlatTable& file : output.tables(kFiles)) {
      const auto kind = file.scalar<std::uint8_t>(kFileKind);
      if (facts.labels.value || (kind != kAxisLabels && kind != kValueLabels)) continue;
      const std::string origin = file.text(kFileName) + " in the model";
      if (const auto text = packedText(path, file.text(kFileName)))
        facts.labels.offer(parseLabels(*text, origin), origin);
    }
  }
}

void completeTensors(const FlatTable& graph, int field, std::vector<TensorInfo>& infos) {
  const std::vector<FlatTable> tensors = graph.tables(kTensors);
  const std::vector<std::int32_t> indices = graph.values<std::int32_t>(field);
  for (std::size_t i = 0; i < std::min(indices.size(), infos.size()); ++i) {
    const FlatTable& tensor = tensors.at(indices[i]);
    const auto named = std::ranges::find(infos, tensor.text(kTensorName), &TensorInfo::name);
    TensorInfo& info = named != infos.end() ? *named : infos[i];
    const auto signature = tensor.values<std::int32_t>(kShapeSignature);
    for (std::size_t axis = 0; axis < signature.size() && signature.size() == info.shape.size();
         ++axis) {
      if (signature[axis] < 0) info.shape[axis] = kDynamic;
    }
    const auto scales = tensor.table(kQuantization).values<float>(kScale);
    const auto zeroPoints = tensor.table(kQuantization).values<std::int64_t>(kZeroPoint);
    if (scales.empty() || !(scales[0] > 0) || info.type == DataType::Float32 ||
        info.type == DataType::Float16)
      continue;
    if (scales.size() > 1)
      fail("the tensor '", info.name, "' is quantised for each channel; expected one scale");
    info.quantization = {scales[0], zeroPoints.empty() ? 0 : static_cast<float>(zeroPoints[0])};
  }
}

}  // namespace

void readTflite(const std::filesystem::path& path, Description& facts) {
  for (const char* name : {"metadata.json", "temp_meta.txt"}) {
    if (const auto text = packedText(path, name)) {
      readUltralytics(JsonValue::parse(pythonLiteralToJson(*text), "the model's metadata"), facts);
    }
  }
  const MappedModel model(path);
  for (const FlatTable& entry : model.root().tables(kMetadata)) {
    if (entry.text(kMetadataName) != "TFLITE_METADATA") continue;
    const auto bytes = model.root()
                           .tables(kBuffers)
                           .at(entry.scalar<std::uint32_t>(kMetadataBuffer))
                           .values<std::uint8_t>(kBufferData);
    if (bytes.empty()) continue;
    for (const FlatTable& graph : FlatTable::root(bytes).tables(kDescribedSubgraphs))
      readDescribedGraph(graph, path, facts);
  }
}

void readTfliteTensors(const std::filesystem::path& path, Network& network) {
  const MappedModel model(path);
  const FlatTable graph = model.root().tables(kSubgraphs).at(0);
  completeTensors(graph, kInputs, network.inputs);
  completeTensors(graph, kOutputs, network.outputs);
}

}  // namespace vidette
