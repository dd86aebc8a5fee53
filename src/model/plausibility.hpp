#pragma once

#include "model/recognize.hpp"

namespace vidette {

/// A family's reading of a model, with a doubt if its results are not plausible. `match` is of
/// `blank`. `shown` has the outputs for an input with content, which tell more than a blank's.
Recognition judged(const Family& family, const FamilyMatch& match, const Evidence& blank,
                   std::span<const Tensor> shown);

/// Whether it gives boxes or classes, and can be decoded without the user's files.
bool isJudged(const Recognition& found);

/// What a trial is decoded with: every class, down to a low score.
DecoderSpec trialDecoding();

/// The sentence for the user, after the model's name.
std::string describeDoubt(std::string_view family, const std::string& doubt);

}  // namespace vidette
