#include "decoders/common/family_match.hpp"

#include <algorithm>

#include "util/fail.hpp"

namespace vidette {

std::pair<float, float> Evidence::range(std::size_t output) const {
  std::vector<float> scratch;
  const std::span<const float> values = realValues(outputs[output], scratch);
  if (values.empty()) return {};
  const auto [least, greatest] = std::ranges::minmax(values);
  return {least, greatest};
}

class DecoderMaker::Made final : public Decoder {
 public:
  Made(DecoderMaker form, const DecoderSpec& spec) : form_(std::move(form)), spec_(spec) {}

  void decode(std::span<const Tensor> outputs, const Given& given, Scene& scene) override {
    const Size input = given.size;
    const auto shapeOf = [](const Tensor& tensor) -> const Shape& { return tensor.info.shape; };
    if (input != form_.input_ || !std::ranges::equal(outputs, form_.shapes_, {}, shapeOf))
      rematch({outputs, input, form_.hints_});
    buffers_.resize(outputs.size() + 1);
    doubt_.clear();
    form_.match_.decode({outputs, input, spec_, scene, buffers_, doubt_});
  }

  std::string doubt() const override { return doubt_; }

 private:
  void rematch(const Evidence& evidence) {
    FamilyMatch match = form_.matcher_(evidence);
    if (match.level == FamilyMatch::Level::No || match.classCount != form_.match_.classCount) {
      fail("the model gave ", describe(evidence.outputs),
           ", which does not match the shapes that its outputs had when it was loaded");
    }
    form_ = DecoderMaker(form_.matcher_, std::move(match), evidence);
  }

  DecoderMaker form_;
  const DecoderSpec& spec_;
  std::vector<std::vector<float>> buffers_;
  std::string doubt_;
};

DecoderMaker::DecoderMaker(Matcher matcher, FamilyMatch match, const Evidence& evidence)
    : matcher_(std::move(matcher)),
      match_(std::move(match)),
      hints_(evidence.hints),
      input_(evidence.input) {
  hints_.named = true;
  hints_.units = match_.units;
  hints_.scores = match_.scores;
  for (const Tensor& output : evidence.outputs) shapes_.push_back(output.info.shape);
}

std::unique_ptr<Decoder> DecoderMaker::operator()(const DecoderSpec& spec) const {
  return std::make_unique<Made>(*this, spec);
}

}  // namespace vidette
