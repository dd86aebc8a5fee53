#pragma once

#include "decoders/common/family_match.hpp"

namespace vidette {

/// One score for each class: logits, or probabilities that add up to 1.
FamilyMatch matchClassifier(const Evidence& evidence);
/// The same where the user has said which of the two.
FamilyMatch matchLogits(const Evidence& evidence);
FamilyMatch matchProbabilities(const Evidence& evidence);
/// 521 independent probabilities, beside outputs that are not needed.
FamilyMatch matchYamnet(const Evidence& evidence);
/// Silero's probability of speech. Since its fifth version it has one state, and before it had two.
FamilyMatch matchVoice(const Evidence& evidence);
FamilyMatch matchEarlyVoice(const Evidence& evidence);
/// PP-OCR's two classes: whether a line of text is upside down.
FamilyMatch matchTextDirection(const Evidence& evidence);

/// Adds those of the probabilities that the user wants, best first.
void addClassifications(std::span<const float> scores, const Decoding& run);

/// Whether an output adds up to 1, as nearly as its type allows.
bool isDistribution(const Tensor& tensor);

}  // namespace vidette
