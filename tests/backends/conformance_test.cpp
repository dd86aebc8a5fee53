// What every backend must do with every format that it reads, through the public API.

#include <numeric>

#include "core/tensor.hpp"
#include "support/basics.hpp"
#include "support/tiny_tflite.hpp"
#include "util/text_file.hpp"
#include "vidette/session.hpp"

namespace vidette::test {
namespace {

struct Subject {
  std::string backend;
  bool tflite;
  std::string device = "cpu";
  bool deviceTensors = false;
};

std::vector<float> counting(std::size_t count, float first) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

class BackendConformance : public testing::TestWithParam<Subject> {
 protected:
  void SetUp() override {
    if (GetParam().device == "gpu" && !useSoftwareGpu()) GTEST_SKIP() << "no Vulkan driver";
  }

  std::string model(DataType type = DataType::Float32, Quantization quantization = {}) const {
    const std::string name = "reshaper_" + std::string(nameOf(type));
    return GetParam().tflite ? folder.write(name + ".tflite", reshaperTflite(type, quantization))
                             : tinyModel(name);
  }

  static SessionOptions options() {
    return {.backend = GetParam().backend,
            .device = GetParam().device,
            .deviceTensors = GetParam().deviceTensors};
  }

  /// In the other order than the model's, since names decide.
  static std::vector<OwnedTensor> inputsFor(const Session& session, std::int64_t rows,
                                            float first) {
    TensorInfo info = session.inputs().at(0);
    info.shape[0] = rows;
    return {makeTensor(session.inputs().at(1), counting(4, 50)),
            makeTensor(info, counting(6 * rows, first))};
  }

  TempFolder folder;
};

TEST(LiteRt, GivesAnOutputWhoseSizeShowsOnlyDuringTheRun) {
  const TempFolder folder;
  Session session(folder.write("filler.tflite", fillerTflite()), {.backend = "litert"});
  for (const int size : {100'000, 3, 200'000}) {
    const std::vector<float> given{static_cast<float>(size)};
    const auto outputs = session.run(std::vector{makeTensor(session.inputs().at(0), given)});
    EXPECT_EQ(toFloats(outputs.at(0)), std::vector<float>(size, -7));
  }
}

TEST_P(BackendConformance, RunsAllTenTypesOnNamedTensors) {
  for (int code = 0; code < 10; ++code) {
    const auto type = static_cast<DataType>(code);
    SCOPED_TRACE(nameOf(type));
    Session session(model(type), options());
    EXPECT_EQ(describe(session.inputs().at(0)), "first " + std::string(nameOf(type)) + "[?,2,3]");
    const std::vector<OwnedTensor> outputs = session.run(inputsFor(session, 1, 100));
    EXPECT_EQ(describe(outputs.at(1).info), "square " + std::string(nameOf(type)) + "[2,2]");
    EXPECT_EQ(toFloats(outputs.at(0)), counting(6, 100));
    EXPECT_EQ(toFloats(outputs.at(1)), counting(4, 50));
  }
}

TEST_P(BackendConformance, FollowsDynamicShapesAndGivesOwnedOutputs) {
  std::map<int, OwnedTensor> kept;
  {
    Session session(model(), options());
    for (const int rows : {1, 32, 2, 7})
      kept[rows] = session.run(inputsFor(session, rows, static_cast<float>(rows))).at(0);
  }
  for (const auto& [rows, tensor] : kept) {
    EXPECT_THAT(tensor.info.shape, ElementsAre(rows, 6));
    EXPECT_EQ(toFloats(tensor), counting(std::size_t{6} * rows, static_cast<float>(rows)));
  }
}

TEST_P(BackendConformance, RefusesInputsThatDoNotFit) {
  Session session(model(), options());
  const auto errorWith = [&](const std::function<void(std::vector<OwnedTensor>&)>& spoil) {
    std::vector<OwnedTensor> inputs = inputsFor(session, 1, 0);
    spoil(inputs);
    return errorOf([&] { session.run(inputs); });
  };
  EXPECT_THAT(errorWith([](auto& inputs) { inputs.pop_back(); }),
              HasSubstr("no tensor was given for the input first"));
  EXPECT_THAT(errorWith([](auto& inputs) { inputs[0].info.shape = {4, 1}; }),
              HasSubstr("expected second float32[1,4]"));
  EXPECT_THAT(errorWith([](auto& inputs) { inputs[1].bytes.pop_back(); }),
              HasSubstr("comes with 23 bytes"));
}

TEST_P(BackendConformance, RefusesWhatItCannotDoInsteadOfFallingBack) {
  const auto errorWith = [&](const std::string& path, const SessionOptions& settings) {
    return errorOf([&] { const Session session(path, settings); });
  };
  const std::string& backend = GetParam().backend;
#ifndef __SANITIZE_ADDRESS__  // LiteRT loads NPU plugins in a way that the sanitizer forbids.
  EXPECT_THAT(errorWith(model(), {backend, "npu"}), HasSubstr("no device"));
#endif
  for (const char* device : {"gpu:7", "abacus"})
    EXPECT_THAT(errorWith(model(), {backend, device}), HasSubstr("no device"));
  EXPECT_THAT(errorWith(model(), {backend, "cpu", {"colour=red"}}), HasSubstr("colour"));
  const std::string cut =
      folder.write(GetParam().tflite ? "cut.tflite" : "cut.onnx", readStart(model(), 90));
  EXPECT_THAT(errorWith(cut, options()), HasSubstr("cut short"));
}

TEST_P(BackendConformance, TakesItsRuntimesOwnOptions) {
  const std::map<std::string, std::string> known{{"onnxruntime", "session.set_denormal_as_zero=0"},
                                                 {"openvino", "EXECUTION_MODE_HINT=ACCURACY"},
                                                 {"litert", "xnnpack.num_threads=2"}};
  Session session(model(), {GetParam().backend, GetParam().device, {known.at(GetParam().backend)}});
  EXPECT_EQ(toFloats(session.run(inputsFor(session, 1, 0)).at(0)), counting(6, 0));
}

class TfliteConformance : public BackendConformance {};

TEST_P(TfliteConformance, QuantisesInputsAndOutputs) {
  Session session(model(DataType::Int8, {0.5F, -100}), options());
  const OwnedTensor flat = session.run(inputsFor(session, 1, 10)).at(0);
  EXPECT_EQ(static_cast<std::int8_t>(flat.bytes.at(0)), -80);
  EXPECT_EQ(toFloats(flat), counting(6, 10));
}

std::string nameFor(const testing::TestParamInfo<Subject>& info) {
  return info.param.backend + (info.param.tflite ? "_tflite" : "_onnx") +
         (info.param.device == "gpu" ? "_gpu" : "") + (info.param.deviceTensors ? "_bound" : "");
}

INSTANTIATE_TEST_SUITE_P(Every, BackendConformance,
                         testing::Values(Subject{"onnxruntime", false}, Subject{"openvino", false},
                                         Subject{"openvino", true}, Subject{"litert", true},
                                         Subject{"onnxruntime", false, "gpu"},
                                         Subject{"onnxruntime", false, "gpu", true}),
                         nameFor);
INSTANTIATE_TEST_SUITE_P(Every, TfliteConformance,
                         testing::Values(Subject{"openvino", true}, Subject{"litert", true}),
                         nameFor);

}  // namespace
}  // namespace vidette::test
