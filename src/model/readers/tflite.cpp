#include <glib.h>
#include <zip.h>

#include <utility>

#include "model/readers/flat_table.hpp"
#include "model/readers/label_file.hpp"
#include "model/readers/python_literal.hpp"
#include "model/readers/readers.hpp"
#include "util/digest.hpp"
#include "util/installation.hpp"
#include "util/owned.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

// Field numbers in the model's schema.
constexpr int kSubgraphs = 2, kBuffers = 4, kMetadata = 6;
constexpr int kTensors = 0, kInputs = 1, kOutputs = 2;
constexpr int kTensorName = 3, kShapeSignature = 7, kQuantization = 4, kScale = 2, kZeroPoint = 3;
constexpr int kMetadataName = 0, kMetadataBuffer = 1, kBufferData = 0;
constexpr int kOperatorCodes = 1, kCustomCode = 1, kOperators = 3, kCodeIndex = 0,
              kCustomOptions = 5;
constexpr int kSignatures = 7, kSignatureInputs = 0, kSignatureTensor = 1, kSignatureGraph = 4;
// And in the schema of its metadata.
constexpr int kDescribedSubgraphs = 3, kDescribedInputs = 2, kDescribedOutputs = 3;
constexpr int kProcessUnits = 4, kUnitKind = 0, kUnitOptions = 1, kMean = 0, kDeviation = 1;
constexpr int kFiles = 6, kFileName = 0, kFileKind = 2, kFileLocale = 3;
constexpr std::uint8_t kNormalizationUnit = 1, kAxisLabels = 2, kValueLabels = 3;

constexpr std::string_view kDetectionOperator = "TFLite_Detection_PostProcess";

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

/// The file gives the index, so it may be anything.
FlatTable tableAt(const std::vector<FlatTable>& tables, std::int64_t index) {
  if (index < 0 || index >= std::ssize(tables)) fail("its FlatBuffers data is damaged");
  return tables[index];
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
    // A list without a language may hold ids, such as /m/0gv1x.
    std::vector<FlatTable> files = output.tables(kFiles);
    std::ranges::stable_sort(files, {}, [](const FlatTable& file) {
      return std::pair(!file.text(kFileLocale).starts_with("en"), !file.text(kFileLocale).empty());
    });
    for (const FlatTable& file : files) {
      const auto kind = file.scalar<std::uint8_t>(kFileKind);
      if (facts.labels.value || (kind != kAxisLabels && kind != kValueLabels)) continue;
      const std::string origin = file.text(kFileName) + " in the model";
      if (const auto text = packedText(path, file.text(kFileName)))
        facts.labels.offer(parseLabels(*text, origin), origin);
    }
  }
}

void readDetectionOperator(const FlatTable& model, Description& facts) {
  const std::vector<FlatTable> codes = model.tables(kOperatorCodes);
  for (const FlatTable& node : tableAt(model.tables(kSubgraphs), 0).tables(kOperators)) {
    if (tableAt(codes, node.scalar<std::uint32_t>(kCodeIndex)).text(kCustomCode) !=
        kDetectionOperator)
      continue;
    const auto options = node.values<std::uint8_t>(kCustomOptions);
    if (!flexbuffers::VerifyBuffer(options.data(), options.size())) continue;
    facts.listedClasses.offer(flexbuffers::GetRoot(options).AsMap()["num_classes"].AsInt32(),
                              "the model's last operator");
  }
}

void completeTensors(const FlatTable& graph, int field, std::vector<TensorInfo>& infos) {
  const std::vector<FlatTable> tensors = graph.tables(kTensors);
  const std::vector<std::int32_t> indices = graph.values<std::int32_t>(field);
  for (std::size_t i = 0; i < std::min(indices.size(), infos.size()); ++i) {
    const FlatTable tensor = tableAt(tensors, indices[i]);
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
  readDetectionOperator(model.root(), facts);
  for (const FlatTable& entry : model.root().tables(kMetadata)) {
    if (entry.text(kMetadataName) != "TFLITE_METADATA") continue;
    const auto bytes =
        tableAt(model.root().tables(kBuffers), entry.scalar<std::uint32_t>(kMetadataBuffer))
            .values<std::uint8_t>(kBufferData);
    if (bytes.empty()) continue;
    for (const FlatTable& graph : FlatTable::root(bytes).tables(kDescribedSubgraphs))
      readDescribedGraph(graph, path, facts);
  }
}

std::vector<std::string> customOperatorsOf(const std::filesystem::path& path) {
  std::vector<std::string> names;
  try {
    const MappedModel model(path);
    for (const FlatTable& code : model.root().tables(kOperatorCodes)) {
      const std::string name = code.text(kCustomCode);
      if (!name.empty() && name != kDetectionOperator) names.push_back(excerpt(validUtf8(name)));
    }
  } catch (const Error&) {
    return {};
  }
  return names;
}

std::filesystem::path withSoundSignatures(const std::filesystem::path& path) {
  const MappedModel model(path);
  const FlatTable root = model.root();
  const auto isSound = [&](const FlatTable& signature) {
    const FlatTable graph =
        tableAt(root.tables(kSubgraphs), signature.scalar<std::uint32_t>(kSignatureGraph));
    const auto inputs = graph.values<std::int32_t>(kInputs);
    return std::ranges::all_of(signature.tables(kSignatureInputs), [&](const FlatTable& input) {
      return std::ranges::count(inputs, input.scalar<std::int32_t>(kSignatureTensor)) > 0;
    });
  };
  if (std::ranges::all_of(root.tables(kSignatures), isSound)) return path;
  std::filesystem::path copy = cacheFolder() / "repaired" / (keyOfFile(path, "") + ".tflite");
  if (std::filesystem::exists(copy)) return copy;
  std::string bytes = readStart(path, std::filesystem::file_size(path));
  constexpr std::size_t kLength = sizeof(flatbuffers::uoffset_t);
  writeWholeFile(copy, bytes.replace(root.offsetOfLength(kSignatures), kLength, kLength, '\0'));
  return copy;
}

void readTfliteTensors(const std::filesystem::path& path, Network& network) {
  const MappedModel model(path);
  const FlatTable graph = tableAt(model.root().tables(kSubgraphs), 0);
  completeTensors(graph, kInputs, network.inputs);
  completeTensors(graph, kOutputs, network.outputs);
}

}  // namespace vidette
