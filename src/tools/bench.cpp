#include <algorithm>
#include <ctime>

#include "analytics/agreement.hpp"
#include "gst/source/first_frame.hpp"
#include "gst/support/initialize.hpp"
#include "job/checks.hpp"
#include "model/loader.hpp"
#include "model/model_file.hpp"
#include "model/speed_trial.hpp"
#include "preprocess/placement.hpp"
#include "util/fail.hpp"
#include "util/processor.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "vidette/model_tools.hpp"
#include "vidette/pipeline.hpp"

namespace vidette {
namespace {

struct Variant {
  std::string flags;
  Stage stage;
  std::vector<double> rates{};
  std::vector<Scene> scenes{};
};

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

bool canComputeIn(const Model& model, const std::string& precision) {
  ModelOptions options = model.options;
  options.precision = precision;
  try {
    return !Model::load(options, [](const std::string& /*repeated*/) {}).strays;
  } catch (const Error&) {
    return false;
  }
}

std::vector<Variant> variantsOf(const Stage& given, const Model& model) {
  std::vector<Variant> variants{{"", given}};
  const auto add = [&](std::string flags) -> Stage& {
    return variants.emplace_back(std::move(flags), given).stage;
  };
  if (model.info.preprocess.trimStep > 0) add("--input-shape native").inputShape = "native";
  for (const std::string& backend : candidateBackends(model.file, given.backend)) {
    if (backend != model.backend) add("--backend " + backend).backend = backend;
  }
  if (const int cores = usableCores(); cores > 1 && model.network->isOnCpu()) {
    const int threads = model.threads > 1 ? 1 : 2;
    Stage& stage = add(concat("--workers ", cores / threads, " --threads ", threads));
    stage.workers = cores / threads;
    stage.threads = threads;
  }
  for (const std::string precision : {"bf16", "fp16"}) {
    if (given.precision == "fp32" && formatOf(model.file) != ModelFormat::Compiled &&
        canComputeIn(model, precision))
      add("--precision " + precision).precision = precision;
  }
  if (model.family().findsObjects()) {
    add("--motion").motion = true;
    add("--interval 3").interval = 3;
  }
  return variants;
}

void runOnce(Variant& variant, const BenchJob& job) {
  Pipeline pipeline({.sources = {{.location = job.video}}, .stages = {variant.stage}});
  variant.scenes.clear();
  pipeline.onResult([&](const Result& result) {
    const Scene& scene = result.scene;
    if (std::ssize(variant.scenes) >= job.frames) return pipeline.stop();
    variant.scenes.push_back({.inferred = scene.inferred,
                              .objects = scene.objects,
                              .classifications = scene.classifications});
  });
  pipeline.onNotice([](const Notice& notice) {
    if (notice.kind == Notice::Kind::Failure) fail(notice.text);
  });
  const Summary summary = pipeline.run();
  variant.rates.push_back(static_cast<double>(summary.frames) / summary.seconds);
}

double cpuSecondsPerDecode(const BenchJob& job) {
  int frames = 0;
  const std::clock_t start = std::clock();
  forEachFrame(job.video, [&](GstSample* /*frame*/) { return ++frames < job.frames; }, 1);
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / frames;
}

BenchReport::Trial trialOf(const Variant& variant, const Variant& first) {
  Agreement agreement;
  for (std::size_t i = 0; i < std::min(variant.scenes.size(), first.scenes.size()); ++i)
    agreement.add(first.scenes[i], variant.scenes[i]);
  return {variant.flags, medianOf(variant.rates),
          static_cast<double>(std::ranges::count(variant.scenes, true, &Scene::inferred)) /
              static_cast<double>(variant.scenes.size()),
          agreement.share()};
}

std::string adviceOnPrecision(const BenchReport::Trial& trial, double gain) {
  return concat(trial.flags, " is ", formatFixed(gain, 2), " times as fast",
                trial.keptShare ? concat(", and keeps ", formatFixed(100 * *trial.keptShare, 0),
                                         "% of the results")
                                : "",
                ". 'vidette eval ", trial.flags, "' gives its cost in mAP.");
}

std::vector<std::string> adviceFor(const std::vector<BenchReport::Trial>& trials) {
  constexpr double kClearGain = 1.1;
  constexpr double kModestGain = 1.05;
  constexpr double kEnoughKept = 0.95;
  const BenchReport::Trial& first = trials.front();
  const auto gainOf = [&](const BenchReport::Trial& trial) {
    return trial.framesPerSecond / first.framesPerSecond;
  };
  const BenchReport::Trial* best = &first;
  std::vector<std::string> advice;
  for (const BenchReport::Trial& trial : trials) {
    if (trial.flags.starts_with("--precision")) {
      if (gainOf(trial) >= kModestGain) advice.push_back(adviceOnPrecision(trial, gainOf(trial)));
      continue;
    }
    if (gainOf(trial) < kClearGain) continue;
    if (trial.inferredShare >= first.inferredShare) {
      if (trial.framesPerSecond > best->framesPerSecond) best = &trial;
    } else if (trial.keptShare >= kEnoughKept) {
      advice.push_back(
          concat(trial.flags, " is ", formatFixed(gainOf(trial), 1), " times as fast, and keeps ",
                 formatFixed(100 * trial.keptShare.value_or(0), 0), "% of the boxes."));
    }
  }
  advice.insert(advice.begin(), best == &first
                                    ? "To infer on every frame, keep these settings."
                                    : "To infer on every frame, use " + best->flags + ".");
  return advice;
}

}  // namespace

BenchReport benchModel(const BenchJob& job, const NoteCallback& note) {
  constexpr int kMaxFrames = 100'000;
  constexpr int kMaxRounds = 100;
  if (job.frames < 1 || job.frames > kMaxFrames || job.rounds < 1 || job.rounds > kMaxRounds)
    fail<UsageError>("expected 1 to ", kMaxFrames, " frames, and 1 to ", kMaxRounds, " rounds");
  requireFile(job.video, "video");
  initializeGStreamer();
  const Model model = Model::load(ModelOptions{job.stage}, note);
  if (model.info.sound)
    fail<UsageError>("the model takes audio, and only image models can be benchmarked");
  const FirstFrame frame(job.video);
  const Size input =
      placeTrimmed(model.info.preprocess, frame.view(), Rect::of(frame.view().size)).input;

  std::vector<Variant> variants = variantsOf(job.stage, model);
  std::vector<double> decoding;
  std::vector<double> inferring;
  // In turns, so that a busy spell of the machine hits all alike.
  for (int round = 1; round <= job.rounds; ++round) {
    note(concat("round ", round, " of ", job.rounds));
    decoding.push_back(cpuSecondsPerDecode(job));
    inferring.push_back(cpuSecondsPerRun(model, input, std::max(job.frames / 8, 1)));
    std::erase_if(variants, [&](Variant& variant) {
      try {
        runOnce(variant, job);
        return false;
      } catch (const Error& error) {
        if (variant.flags.empty()) throw;
        note(concat(variant.flags, " is left out: ", error.what()));
        return true;
      }
    });
  }

  BenchReport report{
      .setup = concat(model.backend, " on ", model.network->device, " at ", input.width, "x",
                      input.height, ", --workers ", model.workers, " --threads ", model.threads),
      .decodeSeconds = medianOf(decoding),
      .inferSeconds = medianOf(inferring)};
  report.limitFramesPerSecond = usableCores() / (report.decodeSeconds + report.inferSeconds);
  for (const Variant& variant : variants)
    report.trials.push_back(trialOf(variant, variants.front()));
  report.advice = adviceFor(report.trials);
  return report;
}

}  // namespace vidette
