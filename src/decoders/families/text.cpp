#include "decoders/families/text.hpp"

#include <array>
#include <utility>

#include "decoders/common/ctc.hpp"
#include "decoders/common/shapes.hpp"
#include "decoders/families/classifier.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

struct TextForm {
  std::size_t tokens = 0;
  bool logits = true;
  bool blankLast = false;  ///< In the labels. The scores have been turned to have it first.
};

std::optional<TextForm> formOf(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{1, kAny, kAny}}) &&
      !matches(evidence.outputs, {{kAny, 1, kAny}}))
    return std::nullopt;
  Tensor firstStep = evidence.outputs[0];
  const std::int64_t tokens = firstStep.info.shape[2];
  if (tokens < 2 || tokens > kMaxClasses) return std::nullopt;
  firstStep.info.shape = {tokens};
  return TextForm{static_cast<std::size_t>(tokens), !isDistribution(firstStep)};
}

/// A label file may leave out the blank at the start, and then the space at the end.
std::string_view textOf(int token, const TextForm& form, const Labels& labels) {
  const bool listsBlank = labels.names.size() == form.tokens || labels.onlyNamed;
  const int index = listsBlank && !form.blankLast ? token : token - 1;
  if (!labels.has(index)) return labels.onlyNamed ? "" : " ";
  const std::string& name = labels.names[index];
  return name.size() > 2 && name.front() == '<' && name.back() == '>' ? "" : std::string_view(name);
}

CtcScores scoresOf(const TextForm& form, const Decoding& run) {
  CtcScores scores{run.values(0), form.tokens, form.logits};
  if (run.spec.alphabet.empty()) return scores;
  scores.allowed.push_back(0);
  for (int token = 1; std::cmp_less(token, form.tokens); ++token) {
    const std::string_view text = textOf(token, form, run.spec.labels);
    if (text == "|" || (!text.empty() && run.spec.alphabet.find(text) != std::string::npos))
      scores.allowed.push_back(token);
  }
  return scores;
}

float meanProbability(std::span<const CtcToken> tokens) {
  float sum = 0;
  for (const CtcToken& token : tokens) sum += token.probability;
  return sum / static_cast<float>(tokens.size());
}

std::string spell(std::span<const CtcToken> tokens, const TextForm& form, const Labels& labels) {
  std::string text;
  for (const CtcToken& token : tokens) text += textOf(token.id, form, labels);
  return text;
}

void decodeLine(const TextForm& form, const Decoding& run) {
  const DecoderSpec& spec = run.spec;
  CtcScores scores = scoresOf(form, run);
  // The bar parts words only in speech.
  if (spec.alphabet.find('|') == std::string::npos)
    std::erase_if(scores.allowed,
                  [&](int id) { return id != 0 && textOf(id, form, spec.labels) == "|"; });
  std::vector<CtcToken> tokens = readGreedily(scores);
  if (spec.pattern && spec.pattern->match(std::string(trim(spell(tokens, form, spec.labels)))) !=
                          TextPattern::Match::Whole) {
    std::vector<std::string> texts(form.tokens);
    for (int id = 1; id < std::ssize(texts); ++id) texts[id] = textOf(id, form, spec.labels);
    tokens = readMatching(scores, texts, *spec.pattern);
  }
  if (tokens.empty() || meanProbability(tokens) < spec.confidence) return;
  run.scene.text = trim(spell(tokens, form, spec.labels));
  run.scene.textConfidence = meanProbability(tokens);
}

void decodeSpeech(const TextForm& form, const Decoding& run) {
  const CtcScores scores = scoresOf(form, run);
  const std::vector<CtcToken> tokens = readGreedily(scores);
  const auto partsWords = [&](const CtcToken& token) {
    const std::string_view text = textOf(token.id, form, run.spec.labels);
    return text == "|" || text == " ";
  };
  const auto sampleAt = [&](std::size_t step) {
    return static_cast<std::int64_t>(step * run.input.width / scores.steps());
  };
  for (auto first = tokens.begin(); first != tokens.end();) {
    const std::span<const CtcToken> word(first, std::find_if(first, tokens.end(), partsWords));
    first += std::max<std::ptrdiff_t>(std::ssize(word), 1);
    std::string text = spell(word, form, run.spec.labels);
    if (text.empty() || meanProbability(word) < run.spec.confidence) continue;
    run.scene.events.push_back({.type = "word",
                                .stage = run.spec.stage,
                                .label = std::move(text),
                                .confidence = meanProbability(word),
                                .startNs = sampleAt(word.front().firstStep),
                                .endNs = sampleAt(word.back().endStep)});
  }
}

FamilyMatch lineMatch(FamilyMatch::Level level, const TextForm& form) {
  return {.level = level,
          .classCount = static_cast<int>(form.tokens),
          .decode = std::bind_front(decodeLine, form),
          .unlistedClasses = 2};
}

FamilyMatch matchAlphabet(const Evidence& evidence, std::string_view alphabet) {
  const std::optional<TextForm> form = formOf(evidence);
  const Labels labels{charactersOf(alphabet)};
  if (!form || form->tokens != labels.names.size() + 1) return {};
  FamilyMatch match =
      lineMatch(FamilyMatch::likelyIf(evidence.input.width > 2 * evidence.input.height), *form);
  match.labels = labels;
  return match;
}

}  // namespace

FamilyMatch matchTextLine(const Evidence& evidence) {
  const std::optional<TextForm> form = formOf(evidence);
  constexpr int kTallestLine = 64;
  const bool line =
      evidence.input.height <= kTallestLine && evidence.input.width > 2 * evidence.input.height;
  if (!form || !(line || evidence.hints.named)) return {};
  return lineMatch(FamilyMatch::certainIf(!form->logits && evidence.hints.anySize), *form);
}

FamilyMatch matchCrnn(const Evidence& evidence) {
  return matchAlphabet(evidence, "0123456789abcdefghijklmnopqrstuvwxyz");
}

FamilyMatch matchEasyOcr(const Evidence& evidence) {
  return matchAlphabet(evidence,
                       "0123456789!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ €"
                       "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz");
}

FamilyMatch matchLprNet(const Evidence& evidence) {
  if (!matches(evidence.outputs, {{kAny, kAny}}) && !matches(evidence.outputs, {{1, kAny, kAny}}))
    return {};
  const Shape& shape = evidence.outputs[0].info.shape;
  const auto steps = static_cast<std::size_t>(shape.back());
  const std::size_t tokens = evidence.outputs[0].info.elementCount() / steps;
  constexpr std::size_t kUsualSteps = 18;
  const bool usual = evidence.input == Size{94, 24} && steps == kUsualSteps;
  if (tokens < 2 || tokens > kMaxClasses || !(usual || evidence.hints.named)) return {};
  const TextForm form{.tokens = tokens, .blankLast = true};
  FamilyMatch match = lineMatch(FamilyMatch::Level::Distinct, form);
  match.unlistedClasses = 1;
  match.decode = [form, steps](const Decoding& run) {
    const std::span<const float> given = run.values(0);
    std::vector<float> turned(given.size());
    for (std::size_t i = 0; i < given.size(); ++i)
      turned[i % steps * form.tokens + (i / steps + 1) % form.tokens] = given[i];
    const std::array outputs{Tensor{{.shape = {std::ssize(turned)}}, turned.data()}};
    decodeLine(form, {outputs, run.input, run.spec, run.scene, run.buffers, run.doubt});
  };
  const Labels chinese{
      charactersOf("京沪津渝冀晋蒙辽吉黑苏浙皖闽赣鲁豫鄂湘粤桂琼川贵云藏陕甘青宁新"
                   "0123456789ABCDEFGHJKLMNPQRSTUVWXYZIO")};
  if (tokens == chinese.names.size() + 1) match.labels = chinese;
  return match;
}

FamilyMatch matchSpeech(const Evidence& evidence) {
  const std::optional<TextForm> form = formOf(evidence);
  if (!form || evidence.outputs[0].info.elementCount() == form->tokens) return {};
  FamilyMatch match{FamilyMatch::Level::Likely, static_cast<int>(form->tokens),
                    std::bind_front(decodeSpeech, *form)};
  // The vocabulary of the English models, by how common each letter is.
  const Labels english = Labels::listed(
      "<pad>,<s>,</s>,<unk>,|,E,T,A,O,N,I,H,S,R,D,L,U,M,W,C,F,G,Y,P,B,V,K,',X,J,Q,Z");
  if (form->tokens == english.names.size()) match.labels = english;
  return match;
}

}  // namespace vidette
