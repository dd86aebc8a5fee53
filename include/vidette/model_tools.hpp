#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "vidette/error.hpp"
#include "vidette/job.hpp"

// What `vidette models`, `inspect`, `compile`, `bench` and `eval` do.

namespace vidette {

/// Takes a sentence for the user, such as what is being downloaded.
using NoteCallback = std::function<void(const std::string&)>;

struct CatalogModel {
  std::string name{};
  std::string task{};
  std::string licence{};
  std::uint64_t downloadBytes = 0;
  bool tested = false;  ///< The project has run these very weights.
  bool cached = false;
};

VIDETTE_API std::vector<CatalogModel> listModels();

/// Downloads a name in the catalog, or hf:OWNER/REPO, unless it is cached. Returns its file.
VIDETTE_API std::string pullModel(const std::string& name, const NoteCallback& note);

/// Converts a Hugging Face or timm checkpoint (hf:OWNER/REPO or a folder), or an Ultralytics .pt
/// file, to ONNX in a folder. It installs PyTorch into the cache on first use. Returns the file.
VIDETTE_API std::string exportModel(const std::string& checkpoint, const std::string& folder);

struct InspectJob {
  Stage stage{};
  std::string writeModelInfo{};  ///< A file for an editable model-info.
  /// An image or a video. Its first frame is run in each way that the model leaves open.
  std::string sample{};
  std::string dumpInput{};  ///< A PNG file to show the sample in as an input, instead of that.
  std::string choices{};    ///< A JPEG file to show those ways in. By default NAME-choices.jpg.
  int pick = 0;             ///< The way, from 1, that the model-info is to describe.
};

struct ModelReport {
  struct Fact {
    std::string name{};
    std::string value{};
    std::string origin{};  ///< Where it came from, if that is not plain.
  };

  std::vector<Fact> facts{};
  std::string problem{};  ///< Why the model, which loads, cannot be run on video. Else empty.
};

VIDETTE_API ModelReport inspectModel(const InspectJob& job, const NoteCallback& note);

struct CompileJob {
  Stage stage{};
  std::string output{};                    ///< Ends in .vdtm. Its manifest is written beside it.
  int batch = 0;                           ///< 0 keeps the model's.
  std::string precision = "fp32";          ///< Or "bf16", "fp16" or "int8", for its inside.
  std::vector<std::string> inputShapes{};  ///< Each NAME:D1,D2,...
  /// For int8: a video like those that the model will see. A note says what int8 costs on it.
  std::string calibration{};
};

/// Stores a model as a backend has prepared it for this machine. Returns the backend's name.
VIDETTE_API std::string compileModel(const CompileJob& job, const NoteCallback& note);

struct BenchJob {
  Stage stage{};
  std::string video{};
  int frames = 200;  ///< From its start, for each run.
  int rounds = 3;
};

struct BenchReport {
  struct Trial {
    std::string flags{};  ///< What differs from the job's settings, which come first.
    double framesPerSecond = 0;
    double inferredShare = 1;           ///< Of the frames.
    std::optional<double> keptShare{};  ///< Of the first trial's results.
  };

  std::string setup{};  ///< The backend, shape, workers and threads of the first trial.
  std::vector<Trial> trials{};
  double decodeSeconds = 0;  ///< CPU time for one frame, with nothing else running.
  double inferSeconds = 0;
  double limitFramesPerSecond = 0;  ///< If the cores did nothing but those two.
  std::vector<std::string> advice{};
};

/// Runs a video under several settings in turn, and gives the medians.
VIDETTE_API BenchReport benchModel(const BenchJob& job, const NoteCallback& note);

struct EvalJob {
  Stage stage{};              ///< Its confidence is 0.001 unless it is set.
  std::string annotations{};  ///< COCO's JSON.
  std::string images{};       ///< The folder. By default "images" beside the annotations.
};

struct Metric {
  std::string name{};
  double value = 0;  ///< From 0 to 1, or -1 where no true box counts.
};

/// COCO's twelve box metrics, mAP first, and then the AP of each class, as "AP of person".
VIDETTE_API std::vector<Metric> evaluateModel(const EvalJob& job, const NoteCallback& note);

}  // namespace vidette
