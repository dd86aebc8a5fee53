#include "decoders/common/decoder.hpp"

#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {

std::vector<Tensor> batchItem(std::span<const Tensor> outputs, std::size_t index,
                              std::size_t batch) {
  std::vector<Tensor> item(outputs.begin(), outputs.end());
  if (batch == 1) return item;
  for (Tensor& tensor : item) {
    if (tensor.info.shape.empty() || tensor.extent(0) != batch) {
      fail("for a batch of ", batch, " the model gave ", describe(outputs),
           "; expected the batch as each output's first axis. Use a batch size of 1.");
    }
    tensor = tensor.batchItem(index);
  }
  return item;
}

std::size_t indexOf(std::span<const Tensor> outputs, std::string_view name) {
  std::size_t index = 0;
  while (index < outputs.size() && outputs[index].info.name != name) ++index;
  return index;
}

std::string describe(std::span<const Tensor> outputs) {
  std::vector<std::string> parts;
  for (const Tensor& output : outputs) parts.push_back(describe(output.info));
  return join(parts);
}

}  // namespace vidette
