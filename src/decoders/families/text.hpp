#pragma once

#include "decoders/common/family_match.hpp"

// Models that read a line of text, or speech, as [1,T,C] or [T,1,C] scores.

namespace vidette {

/// PP-OCR's recogniser, and any other whose characters come from a label file.
FamilyMatch matchTextLine(const Evidence& evidence);
/// CRNN and Rosetta: digits and small letters.
FamilyMatch matchCrnn(const Evidence& evidence);
/// EasyOCR's English recogniser.
FamilyMatch matchEasyOcr(const Evidence& evidence);
/// LPRNet's number plates: [C,T], with the blank last.
FamilyMatch matchLprNet(const Evidence& evidence);
/// wav2vec 2.0 and its kin. It gives an event for each word.
FamilyMatch matchSpeech(const Evidence& evidence);

}  // namespace vidette
