#pragma once

#include <functional>
#include <string>
#include <vector>

#include "vidette/export.h"

namespace vidette {

/// From text to the ids of its tokens.
using Tokenizer = std::function<std::vector<int>(const std::string&)>;

}  // namespace vidette

/// What the part "pieces" exports. False if the file is no SentencePiece model.
extern "C" VIDETTE_API bool vidette_pieces_v1(const char* file, vidette::Tokenizer* tokenizer);
