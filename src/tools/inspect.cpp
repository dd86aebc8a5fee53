#include "gst/source/first_frame.hpp"
#include "gst/support/initialize.hpp"
#include "job/checks.hpp"
#include "job/overwrite_guard.hpp"
#include "model/catalog/catalog.hpp"
#include "model/model.hpp"
#include "model/picture_input.hpp"
#include "model/readers/names.hpp"
#include "model/readers/readers.hpp"
#include "outputs/contact_sheet.hpp"
#include "tools/choices.hpp"
#include "tools/input_picture.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"
#include "vidette/model_tools.hpp"
#include "vidette/session.hpp"

namespace vidette {
namespace {

using Facts = std::vector<ModelReport::Fact>;

void addTensors(const char* name, const std::vector<TensorInfo>& tensors, Facts& facts) {
  for (const TensorInfo& tensor : tensors) {
    const auto [scale, zeroPoint] = tensor.quantization;
    facts.push_back(
        {name, describe(tensor) + (tensor.quantization == Quantization{}
                                       ? ""
                                       : concat(", scale ", scale, ", zero ", zeroPoint))});
  }
}

std::string inWords(const InputSize& input) {
  if (input.edges.rule == EdgeLimits::Rule::Line)
    return concat(input.size.height, " high, and ", input.edges.shortest, " to ",
                  input.edges.longest, " wide");
  if (input.edges == EdgeLimits{}) return concat(input.size.width, "x", input.size.height);
  return concat("the picture's shape, within ", input.edges.shortest, " and ", input.edges.longest);
}

std::string inWords(const Labels& labels) {
  std::vector<std::string> named = labels.names;
  std::erase(named, "");
  const std::size_t count = named.size();
  named.resize(std::min<std::size_t>(count, 3));
  return concat(count, ": ", excerpt(join(named)), count > named.size() ? ", ..." : "");
}

void addDescription(const Description& description, Facts& facts) {
  const auto add = [&](const char* name, const auto& fact, const auto& words) {
    if (fact.value) facts.push_back({name, words(*fact.value), fact.origin});
  };
  const auto plain = [](const auto& value) { return concat(value); };
  const auto worded = [](const auto& value) { return inWords(value); };
  const auto named = [](const auto& names) {
    return [&names](const auto& value) { return nameIn(names, value); };
  };
  add("task", description.task, plain);
  add("family", description.family, plain);
  add("size", description.inputSize, worded);
  add("layout", description.layout, named(kLayouts));
  add("channels", description.order, named(kOrders));
  add("resize", description.resize, named(kResizes));
  add("crop fraction", description.cropFraction, plain);
  add("filter", description.filter, named(kFilters));
  if (description.resize.value >= Resize::Letterbox) add("padding", description.padding, plain);
  add("normalization", description.normalization,
      [](const Normalization& normalization) { return describe(normalization); });
  add("top k", description.topK, plain);
  add("scores", description.scores, named(kScores));
  add("nms threshold", description.nmsThreshold, plain);
  add("labels", description.labels, worded);
  add("settings", description.settings,
      [](const Settings& settings) { return excerpt(settings.json.dump()); });
}

void addInputRules(const Network& network, const ModelInfo& info, Facts& facts) {
  for (const InputRoles::State& state : info.inputs.states) {
    facts.push_back({"state",
                     concat(network.outputs[state.output].name, " is fed back as ",
                            network.inputs[state.input].name),
                     "their names"});
  }
  if (const auto& sound = info.sound) {
    const auto seconds = [&](int samples) { return static_cast<double>(samples) / sound->rate; };
    facts.push_back(
        {"sound",
         concat(sound->rate, " Hz, mono, ",
                sound->mel ? concat(sound->mel->bands, " log-mel bands") : "as a waveform",
                sound->standardize ? ", standardised" : ""),
         info.facts.sound.origin});
    facts.push_back(
        {"windows", concat(seconds(sound->window), " s, every ", seconds(sound->hop()), " s")});
  } else if (info.preprocess.trimStep > 0) {
    facts.push_back({"input shape", concat("the picture's, in steps of ", info.preprocess.trimStep),
                     "a trial"});
  } else if (const CropSpec& crop = info.preprocess.crop;
             crop.align != CropSpec::Align::Box || crop.scale != 1) {
    facts.push_back({"crop in a chain",
                     concat(nameIn(kAlignments, crop.align), ", times ", crop.scale),
                     info.facts.crop.origin});
  }
}

bool triesChoices(const InspectJob& job) {
  return !job.sample.empty() && job.dumpInput.empty();
}

std::string sheetOf(const InspectJob& job) {
  if (!triesChoices(job) || job.pick != 0 || !job.choices.empty()) return job.choices;
  return std::filesystem::path(job.stage.model).stem().string() + "-choices.jpg";
}

void check(const InspectJob& job) {
  if (job.sample.empty() && !job.dumpInput.empty())
    fail<UsageError>("to dump the input, give both a sample to read and a PNG file to write");
  if ((job.pick != 0 || !job.choices.empty()) && !triesChoices(job))
    fail<UsageError>("--pick and --out need --sample, and cannot be used with --dump-input");
  if (triesChoices(job) && (job.pick == 0) != job.writeModelInfo.empty())
    fail<UsageError>("to save a choice, give both --pick N and --write-info FILE");
  if (!job.choices.empty() && !lowercase(job.choices).ends_with(".jpg"))
    fail<UsageError>("the picture is ", job.choices, "; expected a name that ends in .jpg");
  OverwriteGuard guard;
  guard.addInputs(job.stage);
  guard.addInput(job.sample);
  guard.addOutput(job.writeModelInfo);
  guard.addOutput(job.dumpInput);
  guard.addOutput(sheetOf(job));
}

/// The tensors of a model that cannot be decoded are still worth seeing.
ModelReport tensorsAlone(const Stage& stage, const std::string& problem) {
  const Session session(stage.model, {stage.backend, stage.device, stage.backendOptions});
  ModelReport report{.facts = {{"backend", session.backend()}}, .problem = problem};
  addTensors("input", session.inputs(), report.facts);
  addTensors("output", session.outputs(), report.facts);
  return report;
}

ModelReport reportChoices(const InspectJob& job, const NoteCallback& note) {
  const std::vector<Choice> choices = tryChoices(job.stage, FirstFrame(job.sample).view(), note);
  if (job.pick < 0 || job.pick > std::ssize(choices))
    fail<UsageError>("there is no choice ", job.pick, "; expected 1 to ", choices.size());
  ModelReport report;
  std::vector<ContactSheet::Tile> tiles;
  for (int number = 1; const Choice& choice : choices) {
    if (job.pick == 0 || job.pick == number)
      report.facts.push_back({concat("choice ", number), choice.name, choice.results});
    const std::size_t comma = choice.name.find(", ");
    tiles.push_back({choice.picture, concat(number++, ": ", choice.name.substr(0, comma)),
                     choice.name.substr(comma + 2), choice.doubtful});
  }
  if (const std::string path = sheetOf(job); !path.empty()) {
    ContactSheet sheet(path);
    sheet.add(std::move(tiles));
    sheet.flush();
    report.facts.push_back({"picture", path});
  }
  if (job.pick == 0) {
    note(
        "to keep a choice, add --pick N --write-info FILE. Name it like the model, with .json, or "
        "else give it to later runs as --model-info FILE");
  } else {
    writeWholeFile(job.writeModelInfo, writeModelInfo(choices[job.pick - 1].facts));
    report.facts.push_back({"model-info", job.writeModelInfo});
  }
  return report;
}

}  // namespace

ModelReport inspectModel(const InspectJob& job, const NoteCallback& note) {
  initializeGStreamer();  // For its log.
  check(job);
  if (triesChoices(job)) return reportChoices(job, note);
  Model model;
  try {
    model = Model::load(ModelOptions{job.stage}, note);
  } catch (const UsageError&) {
    throw;
  } catch (const DownloadError&) {
    throw;
  } catch (const Error& error) {
    return tensorsAlone(job.stage, error.what());
  }

  ModelReport report{.facts = {{"file", model.file},
                               {"backend", model.backend + " on " + model.network->device,
                                job.stage.backend == "auto" ? "the fastest that loads it" : ""}}};
  addTensors("input", model.network->inputs, report.facts);
  addTensors("output", model.network->outputs, report.facts);
  addDescription(model.info.facts, report.facts);
  addInputRules(*model.network, model.info, report.facts);
  if (model.info.sound && !job.sample.empty())
    fail<UsageError>("the model takes audio, so it cannot be run on a sample image");
  if (!job.writeModelInfo.empty())
    writeWholeFile(job.writeModelInfo, writeModelInfo(model.info.facts));
  if (!job.sample.empty()) dumpInputTensor(model.info.preprocess, job.sample, job.dumpInput);
  return report;
}

}  // namespace vidette
