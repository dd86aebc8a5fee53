#pragma once

#include <optional>
#include <string>
#include <vector>

// These structs gain members over time, at their ends: initialise them by name, not by position.

namespace vidette {

struct Source {
  std::string location{};  ///< A video, an image, a sound file, or a folder of them.
  std::string id{};        ///< Its name in results. By default the path.
};

/// One model.
struct Stage {
  std::string model{};      ///< A file, a catalog name or hf:OWNER/REPO. Empty for the default.
  std::string modelInfo{};  ///< A file, or JSON text.
  std::string labels{};
  std::vector<std::string> classes{};  ///< The names or ids to keep. Empty keeps all.
  std::optional<float> confidence{};   ///< From 0 to 1. By default 0.25.
  int interval = 1;                    ///< Infer on every Nth frame.
  std::string backend = "auto";
  std::string device = "auto";
  std::vector<std::string> backendOptions{};  ///< Each KEY=VALUE, for a named backend.
  std::string module{};                       ///< The family, where the model does not show it.
  std::string settings{};                     ///< For the family's decoder: a file, or JSON text.
  std::string alphabet{};  ///< The characters that text may have. Empty allows all.
  std::string pattern{};   ///< A regular expression that text must match whole.
  std::string gallery{};   ///< A folder of pictures to name embeddings by.

  bool chained = false;  ///< Run on each object of the stage before, not on whole frames.
  /// For a chained stage: run on the objects with these labels instead, from any earlier stage.
  std::vector<std::string> objectClasses{};
  /// For a chained stage: keep a track's result for this many frames. 0 keeps it for good.
  int refresh = 1;
};

/// Files to write. Each is replaced. For the tables, "-" is standard output.
struct Outputs {
  std::string json{};       ///< A record for each frame.
  std::string csv{};        ///< A row for each object.
  std::string mot{};        ///< MOTChallenge rows. A folder if there are several inputs.
  std::string annotated{};  ///< The video or image, drawn on. A folder if there are several inputs.
  bool show = false;        ///< Play it in a window.
  bool bulk = false;        ///< Write out masks, maps, embeddings and tensors in the records.
};

struct Job {
  std::vector<Source> sources{};
  std::vector<Stage> stages{};  ///< In order. None means the default detector.
  bool track = true;
  Outputs outputs{};
};

}  // namespace vidette
