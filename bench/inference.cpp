// Prints the CPU milliseconds that ONNX Runtime alone spends on one run of a model.
// Usage: bench_inference MODEL REQUESTS THREADS RUNS

#include <onnxruntime_cxx_api.h>

#include <cstdio>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

namespace {

void runModel(Ort::Session& session, int runs) {
  const std::vector<std::int64_t> shape =
      session.GetInputTypeInfo(0).GetTensorTypeAndShapeInfo().GetShape();
  Ort::Value input = Ort::Value::CreateTensor<float>(Ort::AllocatorWithDefaultOptions(),
                                                     shape.data(), shape.size());
  auto* values = input.GetTensorMutableData<float>();
  const std::size_t count = input.GetTensorTypeAndShapeInfo().GetElementCount();
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i * 7 % 256);
  const std::string inputName = session.GetInputNames().front();
  const std::string outputName = session.GetOutputNames().front();
  const char* from = inputName.c_str();
  const char* to = outputName.c_str();
  for (int i = 0; i < runs; ++i) session.Run(Ort::RunOptions{nullptr}, &from, &input, 1, &to, 1);
}

}  // namespace

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape)
  if (count != 5) return 2;
  const int requests = std::stoi(arguments[2]);
  const int runs = std::stoi(arguments[4]) / requests;
  const Ort::Env environment;
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(std::stoi(arguments[3]));
  // Its best setting for YOLO models on x86, which Vidette uses too.
  options.AddConfigEntry("optimization.disable_specified_optimizers", "QuickGeluFusion");
  Ort::Session session(environment, arguments[1], options);
  const auto runAll = [&](int each) {
    std::vector<std::jthread> threads(requests);
    for (std::jthread& thread : threads) thread = std::jthread(runModel, std::ref(session), each);
  };
  runAll(3);
  const std::clock_t start = std::clock();
  runAll(runs);
  std::printf("%f\n", 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC /
                          (runs * requests));
}
