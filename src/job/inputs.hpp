#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "job/source_settings.hpp"

namespace vidette {

/// One file or live source to analyse, and the outputs that are its alone.
struct Input {
  std::string path{};  ///< For a live source, a name that holds no secret.
  std::string id{};
  std::uintmax_t bytes = 0;
  bool still = false;
  bool sound = false;  ///< By its name, it has no video.
  bool inFolder = false;
  std::string annotated{};
  std::string mot{};
  std::string problem{};        ///< Why it cannot be run, if that is known already.
  std::string snapshotStart{};  ///< Of the paths of its snapshots.
  std::shared_ptr<const SourceSettings> settings{};
  std::string liveLocation{};  ///< Empty for a file.
  std::string pushUrl{};
  std::string servedPath{};
  std::shared_ptr<Camera> camera{};
  std::vector<std::string> notes{};  ///< On what its folder has that is left out.
  bool records = false;              ///< It holds results, so no model runs.
  std::string heatmap{};
  std::string clipStart{};  ///< Of the paths of its clips.

  bool onGpu() const { return settings->gpuFrames && !still; }
  bool live() const { return !liveLocation.empty(); }
};

/// Checks a job, expands its folders and names each input's outputs. It writes nothing.
/// Throws UsageError for a job that cannot be right.
std::vector<Input> planInputs(const Job& job);

/// The same for a source that joins `others`, whose outputs it must leave alone.
std::vector<Input> planAddition(const Job& job, const Source& source, std::vector<Input> others);

enum class Difference : std::uint8_t { None, Site, More };

/// Between two plans for one source.
Difference differenceBetween(const Input& one, const Input& other);

}  // namespace vidette
