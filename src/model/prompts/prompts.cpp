#include "model/prompts/prompts.hpp"

#include <algorithm>
#include <cstring>

#include "core/gallery.hpp"
#include "util/digest.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/text.hpp"
#include "util/text_file.hpp"
#include "vidette/text_encoder.hpp"

namespace vidette {
namespace {

std::filesystem::path textModelOf(const std::filesystem::path& model) {
  return model.parent_path() / "text.onnx";
}

std::vector<float> recallEmbedding(const std::filesystem::path& path) {
  const std::string bytes = readStart(path, 64 * std::size_t{1024});
  std::vector<float> values(bytes.size() / sizeof(float));
  std::copy_n(bytes.data(), values.size() * sizeof(float), reinterpret_cast<char*>(values.data()));
  return values;
}

void rememberEmbedding(const std::filesystem::path& path, const std::vector<float>& values) {
  try {
    writeWholeFile(path,
                   {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is embedded again.
  }
}

}  // namespace

Labels labelsOfPrompts(const std::vector<std::string>& prompts) {
  Labels labels;
  for (const std::string& given : prompts) {
    const std::string prompt(trim(given));
    if (prompt.empty()) fail<UsageError>("a prompt is empty");
    if (!namesOfClass(prompt, -1, labels.names).empty())
      fail<UsageError>("the prompt '", excerpt(prompt), "' is given twice");
    labels.names.push_back(prompt);
  }
  return labels;
}

bool readsText(const std::filesystem::path& model) {
  std::error_code absent;
  return std::filesystem::exists(textModelOf(model), absent);
}

std::vector<std::vector<float>> embedPrompts(const std::filesystem::path& model,
                                             const Labels& prompts) {
  constexpr std::size_t kMaxPrompts = 2000;
  if (prompts.names.size() > kMaxPrompts)
    fail<UsageError>("there are ", prompts.names.size(), " prompts; expected at most ",
                     kMaxPrompts);
  requireFile(textModelOf(model), "model's text encoder");
  std::optional<TextEncoder> encoder;
  std::vector<std::vector<float>> embeddings;
  for (const std::string& prompt : prompts.names) {
    std::vector<float>& values = embeddings.emplace_back();
    if (prompt.empty()) continue;
    const std::filesystem::path kept =
        cacheFolder() / "prompts" / keyOfFile(textModelOf(model), prompt);
    if (values = recallEmbedding(kept); !values.empty()) continue;
    if (!encoder) encoder.emplace(model.parent_path());
    values = encoder->embed(prompt);
    normalize(values);
    rememberEmbedding(kept, values);
  }
  return embeddings;
}

}  // namespace vidette
