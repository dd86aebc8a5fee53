#pragma once

// Else the headers need their library, to read numbers from text.
#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>

#include <span>
#include <string_view>
#include <vector>

#include "util/fail.hpp"

namespace vidette {

/// A FlatBuffers table, read by field number without its schema. Every step is bounds-checked.
class FlatTable {
 public:
  static FlatTable root(std::span<const std::uint8_t> bytes) {
    return FlatTable(bytes, nullptr).tableAt(bytes.data());
  }

  std::vector<FlatTable> tables(int field) const {
    std::vector<FlatTable> found;
    const auto offsets = rawVector(field, sizeof(flatbuffers::uoffset_t));
    for (std::size_t at = 0; at < offsets.size(); at += sizeof(flatbuffers::uoffset_t))
      found.push_back(tableAt(&offsets[at]));
    return found;
  }

  /// An absent table has no fields.
  FlatTable table(int field) const {
    const std::uint8_t* offset = addressOf(field, sizeof(flatbuffers::uoffset_t));
    return offset != nullptr ? tableAt(offset) : FlatTable(bytes_, nullptr);
  }

  template <typename T>
  T scalar(int field) const {
    T value{};
    if (const std::uint8_t* address = addressOf(field, sizeof(T)))
      std::memcpy(&value, address, sizeof(T));
    return value;
  }

  template <typename T>
  std::vector<T> values(int field) const {
    const auto raw = rawVector(field, sizeof(T));
    std::vector<T> found(raw.size() / sizeof(T));
    std::copy(raw.begin(), raw.end(), reinterpret_cast<std::uint8_t*>(found.data()));
    return found;
  }

  /// Where in the bytes a vector's length is. The vector must be there.
  std::size_t offsetOfLength(int field) const {
    return offsetOf(rawVector(field, 1).data()) - sizeof(flatbuffers::uoffset_t);
  }

  std::string text(int field) const {
    const auto raw = rawVector(field, 1);
    return {raw.begin(), raw.end()};
  }

 private:
  FlatTable(std::span<const std::uint8_t> bytes, const flatbuffers::Table* table)
      : bytes_(bytes), table_(table) {}

  flatbuffers::Verifier verifier() const { return {bytes_.data(), bytes_.size()}; }
  std::size_t offsetOf(const std::uint8_t* address) const {
    return static_cast<std::size_t>(address - bytes_.data());
  }

  static void require(bool holds) {
    if (!holds) fail("its FlatBuffers data is damaged");
  }

  const std::uint8_t* follow(const std::uint8_t* offset) const {
    const std::size_t distance = verifier().VerifyOffset(offsetOf(offset));
    require(distance != 0);
    return offset + distance;
  }

  FlatTable tableAt(const std::uint8_t* offset) const {
    const std::uint8_t* start = follow(offset);
    require(verifier().VerifyTableStart(start));
    return {bytes_, reinterpret_cast<const flatbuffers::Table*>(start)};
  }

  const std::uint8_t* addressOf(int field, std::size_t size) const {
    const std::uint8_t* address =
        table_ != nullptr ? table_->GetAddressOf(flatbuffers::FieldIndexToOffset(field)) : nullptr;
    require(address == nullptr || verifier().Verify(offsetOf(address), size));
    return address;
  }

  std::span<const std::uint8_t> rawVector(int field, std::size_t elementSize) const {
    const std::uint8_t* offset = addressOf(field, sizeof(flatbuffers::uoffset_t));
    if (offset == nullptr) return {};
    const std::uint8_t* start = follow(offset);
    require(verifier().VerifyVectorOrString(start, elementSize));
    return {start + sizeof(flatbuffers::uoffset_t),
            flatbuffers::ReadScalar<flatbuffers::uoffset_t>(start) * elementSize};
  }

  std::span<const std::uint8_t> bytes_;
  const flatbuffers::Table* table_;
};

}  // namespace vidette
