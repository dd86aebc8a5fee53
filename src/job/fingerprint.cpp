#include "job/fingerprint.hpp"

#include "job/job_parts.hpp"
#include "media/frame_lists.hpp"
#include "model/model_file.hpp"
#include "util/digest.hpp"
#include "util/file_stamps.hpp"
#include "util/installation.hpp"

namespace vidette {

std::string fingerprintOf(const Model& model) {
  std::string text = model.filesRead + stampOf(model.file) + stampOf(model.options.gallery);
  for (const std::filesystem::path& weights : weightFilesOf(model.file)) text += stampOf(weights);
  if (model.info.recognition.external != nullptr) {
    for (const std::filesystem::path& folder : moduleFolders()) text += stampOf(folder);
  }
  return sha256Of(text);
}

std::string fingerprintOf(const Input& input, const std::string& ofModels) {
  namespace fs = std::filesystem;
  const fs::path read =
      isFramePattern(input.path) ? fs::absolute(input.path).parent_path() : fs::path(input.path);
  return sha256Of(VIDETTE_VERSION + toJson(jobFor(input)) + ofModels + stampOf(read));
}

}  // namespace vidette
