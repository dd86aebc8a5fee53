#include "vidette/text_encoder.hpp"

#include <algorithm>
#include <cctype>
#include <mutex>

#include "model/prompts/clip_tokenizer.hpp"
#include "model/prompts/tokenizer.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/text.hpp"
#include "vidette/session.hpp"

namespace vidette {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuseWordless(const std::string& text) {
  fail<UsageError>("there are no words in '", excerpt(text), "'");
}

// SigLIP was trained on lower case without punctuation, padded with the token that ends a text.
Tokenizer siglipTokenizer(const fs::path& file, std::size_t length) {
  Tokenizer tokenize;
  const auto open =
      reinterpret_cast<decltype(&vidette_pieces_v1)>(symbolOfPart("pieces", "vidette_pieces_v1"));
  if (!open(file.c_str(), &tokenize))
    fail("cannot read ", file.string(), ", which the model needs beside it to read text");
  return [tokenize, length](const std::string& text) {
    std::string plain = lowercase(text);
    std::erase_if(plain,
                  [](unsigned char letter) { return letter < 0x80 && std::ispunct(letter); });
    std::vector<int> ids = tokenize(plain);
    if (ids.empty()) refuseWordless(text);
    ids.resize(std::min(ids.size(), length - 1));
    constexpr int kEnd = 1;
    ids.resize(length, kEnd);
    return ids;
  };
}

Tokenizer clipTokenizer(const fs::path& folder, std::size_t length) {
  return [tokenize = ClipTokenizer(folder), length](const std::string& text) {
    constexpr std::size_t kEnds = 2;
    constexpr std::size_t kLongestToken = 64;
    std::vector<int> ids = tokenize(validUtf8(text.substr(0, length * kLongestToken)));
    if (ids.size() == kEnds) refuseWordless(text);
    if (ids.size() > length)
      fail<UsageError>("'", excerpt(text), "' is too long: the model reads ", length - kEnds,
                       " tokens, which is at most as many words");
    ids.resize(length);
    return ids;
  };
}

}  // namespace

struct TextEncoder::Impl {
  explicit Impl(const fs::path& folder)
      : session(folder / "text.onnx", {.threads = 1}), input(session.inputs().at(0)) {
    if (input.shape.size() != 2 || input.shape[1] < 3)
      fail((folder / "text.onnx").string(), " does not take a fixed count of tokens");
    input.shape[0] = 1;
    const auto length = static_cast<std::size_t>(input.shape[1]);
    tokenize = fs::exists(folder / "merges.txt") ? clipTokenizer(folder, length)
                                                 : siglipTokenizer(folder / "spiece.model", length);
  }

  Session session;
  TensorInfo input;
  Tokenizer tokenize;
  std::mutex mutex;
};

TextEncoder::TextEncoder(const std::string& folder) : impl_(std::make_unique<Impl>(folder)) {}

TextEncoder::~TextEncoder() = default;

std::vector<float> TextEncoder::embed(const std::string& text) const {
  const std::vector<int> ids = impl_->tokenize(text);
  const std::vector tokens{makeTensor(impl_->input, std::vector<float>(ids.begin(), ids.end()))};
  const std::scoped_lock lock(impl_->mutex);
  return toFloats(impl_->session.run(tokens).at(0));
}

}  // namespace vidette
