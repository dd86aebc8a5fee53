#pragma once

#include "model/options.hpp"
#include "model/recognize.hpp"

namespace vidette {

/// What the decoder of a recognised model is told: the user's choices, else the description's,
/// else the family's. The file names the stage, and labels may lie beside it.
DecoderSpec settleDecoding(const Recognition& recognition, const ModelOptions& options,
                           const std::filesystem::path& file, Description& facts,
                           std::vector<std::string>& assumptions);

/// A settled spec with the classes of `options`, and the thresholds that those set.
DecoderSpec withChoicesOf(const Stage& options, DecoderSpec spec, const Recognition& recognition);

/// What a decoder from outside is told, which has its own threshold and settings.
DecoderSpec externalDecoding(const ModelOptions& options, const std::filesystem::path& file,
                             const Description& facts);

}  // namespace vidette
