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
  bool tested = false;  ///< The project has tested these exact weights.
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
  /// An image or a video. Its first frame is run with each possible preprocessing and decoder.
  std::string sample{};
  std::string dumpInput{};  ///< A PNG file for the sample's input tensor. No choices are tried.
  std::string choices{};    ///< A JPEG of each choice's results. By default NAME-choices.jpg.
  int pick = 0;             ///< The choice, from 1, to save in `writeModelInfo`.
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
  std::string precision = "fp32";          ///< Or "bf16", "fp16" or "int8".
  std::vector<std::string> inputShapes{};  ///< Each NAME:D1,D2,...
  /// For int8: a video like those that the model will see. A note says what int8 costs on it.
  std::string calibration{};
};

/// Stores a model as a backend has prepared it for this machine. Returns the backend's name.
VIDETTE_API std::string compileModel(const CompileJob& job, const NoteCallback& note);

struct BenchJob {
  Stage stage{};
  std::string video{};
  int frames = 200;  ///< Frames per run, from the start of the video.
  int rounds = 3;
};

struct BenchReport {
  struct Trial {
    std::string flags{};  ///< What differs from the job's settings, which come first.
    double framesPerSecond = 0;
    double inferredShare = 1;           ///< Fraction of the frames that were inferred.
    std::optional<double> keptShare{};  ///< Fraction of the first trial's results that remain.
  };

  std::string setup{};  ///< The backend, shape, workers and threads of the first trial.
  std::vector<Trial> trials{};
  double decodeSeconds = 0;  ///< CPU time for one frame, with nothing else running.
  double inferSeconds = 0;
  double limitFramesPerSecond = 0;  ///< Upper bound, if the cores only decoded and inferred.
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
  double value = 0;  ///< From 0 to 1, or -1 if no ground-truth box applies.
};

/// COCO's twelve box metrics, mAP first, and then the AP of each class, as "AP of person".
VIDETTE_API std::vector<Metric> evaluateModel(const EvalJob& job, const NoteCallback& note);

}  // namespace vidette
