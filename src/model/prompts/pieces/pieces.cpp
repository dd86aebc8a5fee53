#include <sentencepiece_processor.h>

#include <memory>

#include "model/prompts/tokenizer.hpp"

bool vidette_pieces_v1(const char* file, vidette::Tokenizer* tokenizer) {
  const auto pieces = std::make_shared<sentencepiece::SentencePieceProcessor>();
  *tokenizer = [pieces](const std::string& text) { return pieces->EncodeAsIds(text); };
  return pieces->Load(file).ok();
}
