#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "core/decoder_spec.hpp"
#include "decoders/common/decoder.hpp"
#include "decoders/common/head.hpp"

// A family is a function that looks at a model's outputs and, if it can explain them, gives a
// function that decodes outputs of those very shapes.

namespace vidette {

/// What a model's description says of its outputs. It may be wrong, and is 0 where it is silent.
struct Hints {
  int classCount = 0;
  int keypointCount = 0;
  std::vector<float> anchors{};  ///< Widths and heights, finest first.
  bool anySize = false;          ///< The input's size is dynamic.
  std::size_t states = 0;        ///< How many of its outputs are fed back, and left out here.
  bool named = false;  ///< It names the family, so an unusual shape is no reason to doubt it.
  std::optional<Units> units{};  ///< As found on the blank input, which real pictures cannot upset.
  std::optional<Scores> scores{};   ///< As stated, or as found in the trial.
  std::optional<JsonValue> head{};  ///< What the user has changed of the family's head.
};

/// What a model gave, usually for a blank input. Real outputs settle dynamic shapes, and their
/// values tell apart exports whose shapes are the same.
struct Evidence {
  std::span<const Tensor> outputs;
  Size input{};
  Hints hints{};

  /// The least and the greatest real value of an output.
  std::pair<float, float> range(std::size_t output) const;
};

/// One run's outputs, and where their results go.
struct Decoding {
  std::span<const Tensor> outputs;
  Size input;
  const DecoderSpec& spec;
  Scene& scene;
  std::span<std::vector<float>> buffers;  ///< One for each output, and one to spare.
  std::string& doubt;                     ///< Why the results are not plausible, if they are not.

  /// An output's real values.
  std::span<const float> values(std::size_t output) const {
    return realValues(outputs[output], buffers[output]);
  }
  std::vector<float>& scratch() const { return buffers.back(); }
};

/// How well a family explains the evidence.
struct FamilyMatch {
  enum class Level : std::uint8_t {
    No,
    Possible,  ///< Enough if the user names the family.
    Likely,
    Distinct,  ///< Its values would pass for a likely one's too, but not the other way round.
    Certain,   ///< It is one known model, and not just of a kind.
  };

  Level level = Level::No;
  int classCount = 0;  ///< 0 where the outputs do not tell.
  std::function<void(const Decoding&)> decode{};
  std::optional<Labels> labels{};  ///< Its own. Empty ones where its results have no classes.
  int unlistedClasses = 0;         ///< How many a label file may leave out, such as a blank.
  int keypointCount = 0;
  int enlargement = 0;  ///< How many times larger its picture is.
  std::optional<Units> units{};
  std::optional<Scores> scores{};
  bool idsFromOne = false;  ///< Its list of results never has the class 0, the background.
  bool foreground = false;  ///< It is a mask of class 1 over class 0.
  std::string doubt{};      ///< What is wrong with outputs of the right shapes.

  static Level likelyIf(bool condition) { return condition ? Level::Likely : Level::Possible; }
  static Level certainIf(bool condition) { return condition ? Level::Certain : Level::Possible; }
};

using Matcher = std::function<FamilyMatch(const Evidence&)>;

/// A decoder for a model that gave `evidence`. When the shapes change, it asks the family again.
/// The spec must outlive it.
class DecoderMaker {
 public:
  DecoderMaker() = default;
  DecoderMaker(Matcher matcher, FamilyMatch match, const Evidence& evidence);

  std::unique_ptr<Decoder> operator()(const DecoderSpec& spec) const;

 private:
  class Made;

  Matcher matcher_;
  FamilyMatch match_;
  Hints hints_;
  Size input_{};
  std::vector<Shape> shapes_;
};

}  // namespace vidette
