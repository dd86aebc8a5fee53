#include "support/tiny_tflite.hpp"

#include <flatbuffers/flatbuffers.h>

#include <array>
#include <map>

namespace vidette::test {
namespace {

using Offset = flatbuffers::Offset<void>;

class Writer {
 public:
  /// Fields by their numbers in the schema. One byte of a small little-endian int is that int too.
  Offset table(const std::map<int, Offset>& offsets,
               const std::map<int, std::int32_t>& numbers = {}) {
    const auto start = builder.StartTable();
    for (const auto& [field, offset] : offsets)
      builder.AddOffset(flatbuffers::FieldIndexToOffset(field), offset);
    for (const auto& [field, number] : numbers)
      builder.AddElement(flatbuffers::FieldIndexToOffset(field), number);
    return builder.EndTable(start);
  }

  template <typename T>
  Offset list(const std::vector<T>& values) {
    return builder.CreateVector(values).Union();
  }

  flatbuffers::FlatBufferBuilder builder;
};

}  // namespace

std::string reshaperTflite(DataType type, Quantization quantization) {
  constexpr std::array kTypeCodes{9, 3, 7, 16, 2, 15, 4, 12, 1, 0, 6};  // In the order of DataType.
  constexpr int kInt32 = 2;
  constexpr int kReshape = 22;
  Writer w;
  const auto values = [&](const char* name, const std::vector<int>& signature) {
    std::vector<int> shape = signature;
    shape[0] = std::abs(shape[0]);
    std::map<int, Offset> fields{
        {0, w.list(shape)}, {3, w.builder.CreateString(name).Union()}, {7, w.list(signature)}};
    if (quantization != Quantization{}) {
      fields[4] = w.table({{2, w.list<float>({quantization.scale})},
                           {3, w.list<std::int64_t>({static_cast<int>(quantization.zeroPoint)})}});
    }
    return w.table(fields, {{1, kTypeCodes.at(static_cast<std::size_t>(type))}});
  };
  const auto constant = [&](const char* name, int buffer) {
    return w.table({{0, w.list<int>({2})}, {3, w.builder.CreateString(name).Union()}},
                   {{1, kInt32}, {2, buffer}});
  };
  const auto buffer = [&](std::array<int, 2> shape) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(shape.data());
    w.builder.ForceVectorAlignment(sizeof shape, 1, 16);
    return w.table({{0, w.list<std::uint8_t>({bytes, bytes + sizeof shape})}});
  };
  const auto reshape = [&](int from, int shape, int to) {
    return w.table({{1, w.list<int>({from, shape})}, {2, w.list<int>({to})}});
  };

  const Offset graph =
      w.table({{0, w.list<Offset>({values("first", {-1, 2, 3}), values("second", {1, 4}),
                                   values("flat", {-1, 6}), values("square", {2, 2}),
                                   constant("a", 1), constant("b", 2)})},
               {1, w.list<int>({0, 1})},
               {2, w.list<int>({2, 3})},
               {3, w.list<Offset>({reshape(0, 4, 2), reshape(1, 5, 3)})}});
  w.builder.Finish(
      w.table({{1, w.list<Offset>({w.table({}, {{0, kReshape}, {2, 1}, {3, kReshape}})})},
               {2, w.list<Offset>({graph})},
               {4, w.list<Offset>({w.table({}), buffer({-1, 6}), buffer({2, 2})})}},
              {{0, 3}}),
      "TFL3");
  return {reinterpret_cast<const char*>(w.builder.GetBufferPointer()), w.builder.GetSize()};
}

std::string fillerTflite() {
  constexpr int kInt32 = 2;
  constexpr int kFill = 94;
  constexpr int kNegate = 59;
  constexpr int kSeven = 7;
  Writer w;
  const auto tensor = [&](const char* name, const std::vector<int>& shape, int signature,
                          int buffer) {
    return w.table({{0, w.list(shape)},
                    {3, w.builder.CreateString(name).Union()},
                    {7, w.list(std::vector<int>(shape.size(), signature))}},
                   {{1, kInt32}, {2, buffer}});
  };
  const Offset graph = w.table(
      {{0, w.list<Offset>({tensor("size", {1}, 1, 0), tensor("value", {}, 0, 1),
                           tensor("filled", {1}, -1, 0), tensor("negated", {1}, -1, 0)})},
       {1, w.list<int>({0})},
       {2, w.list<int>({3})},
       {3, w.list<Offset>({w.table({{1, w.list<int>({0, 1})}, {2, w.list<int>({2})}}),
                           w.table({{1, w.list<int>({2})}, {2, w.list<int>({3})}}, {{0, 1}})})}});
  w.builder.Finish(
      w.table({{1, w.list<Offset>({w.table({}, {{0, kFill}, {2, 1}, {3, kFill}}),
                                   w.table({}, {{0, kNegate}, {2, 1}, {3, kNegate}})})},
               {2, w.list<Offset>({graph})},
               {4, w.list<Offset>(
                       {w.table({}), w.table({{0, w.list<std::uint8_t>({kSeven, 0, 0, 0})}})})}},
              {{0, 3}}),
      "TFL3");
  return {reinterpret_cast<const char*>(w.builder.GetBufferPointer()), w.builder.GetSize()};
}

}  // namespace vidette::test
