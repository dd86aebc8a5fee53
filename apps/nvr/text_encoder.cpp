#include "nvr/text_encoder.hpp"

#ifdef VIDETTE_SENTENCEPIECE
#include <sentencepiece_processor.h>
#endif

#include <algorithm>
#include <cctype>

namespace vidette::nvr {
namespace {

std::function<std::vector<int>(const std::string&)> loadTokenizer(
    const std::filesystem::path& file) {
#ifdef VIDETTE_SENTENCEPIECE
  const auto pieces = std::make_shared<sentencepiece::SentencePieceProcessor>();
  if (!pieces->Load(file.string()).ok())
    throw Error("cannot read " + file.string() +
                ", which searching by text needs beside its model");
  return [pieces](const std::string& text) { return pieces->EncodeAsIds(text); };
#else
  throw Error("cannot read " + file.string() + ": this was built without SentencePiece");
#endif
}

}  // namespace

TextEncoder::TextEncoder(const std::filesystem::path& folder)
    : tokenize_(loadTokenizer(folder / "spiece.model")),
      session_(folder / "text.onnx", {.threads = 1}) {}

// SigLIP was trained on lower case without punctuation, padded with the token that ends a text.
std::vector<float> TextEncoder::embed(const std::string& text) {
  constexpr std::int64_t kTokens = 64;
  constexpr float kEnd = 1;
  std::string plain;
  for (const unsigned char letter : text) {
    if (letter >= 0x80 || std::ispunct(letter) == 0)
      plain += static_cast<char>(letter < 0x80 ? std::tolower(letter) : letter);
  }
  const std::vector<int> pieces = tokenize_(plain);
  if (pieces.empty()) throw UsageError("there are no words to search for");
  std::vector<float> tokens(kTokens, kEnd);
  std::copy_n(pieces.begin(), std::min<std::size_t>(pieces.size(), kTokens - 1), tokens.begin());
  const std::scoped_lock lock(mutex_);
  TensorInfo input = session_.inputs().at(0);
  input.shape = {1, kTokens};
  return toFloats(session_.run(std::vector{makeTensor(input, tokens)}).at(0));
}

}  // namespace vidette::nvr
