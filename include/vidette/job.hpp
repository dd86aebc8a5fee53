#pragma once

#include <optional>
#include <string>
#include <vector>

// These structs gain members over time, at their ends: initialise them by name, not by position.

namespace vidette {

struct Source {
  std::string location{};  ///< A video, an image, or a folder of them.
  std::string id{};        ///< Its name in results. By default the path.
};

/// One model, run on whole frames.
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
};

/// Files to write. Each is replaced. For the tables, "-" is standard output.
struct Outputs {
  std::string json{};       ///< A record for each frame.
  std::string csv{};        ///< A row for each object.
  std::string mot{};        ///< MOTChallenge rows. A folder if there are several inputs.
  std::string annotated{};  ///< The video or image, drawn on. A folder if there are several inputs.
  bool show = false;        ///< Play it in a window.
};

struct Job {
  std::vector<Source> sources{};
  std::vector<Stage> stages{};  ///< In order. None means the default detector.
  bool track = true;
  Outputs outputs{};
};

}  // namespace vidette
