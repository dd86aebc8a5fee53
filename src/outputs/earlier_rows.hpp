#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "outputs/table_file.hpp"

// What an earlier run left in a table, for resuming.

namespace vidette {

/// A sum over lines, so that it does not depend on how rows were grouped or interleaved.
std::uint64_t checksumOf(std::string_view rows);

/// Visits each whole row whose source is one of `ids`.
void forEachEarlierRow(
    const TableFile& table, const std::vector<std::string>& ids,
    const std::function<void(const std::string& id, const std::string& row)>& visit);

}  // namespace vidette
