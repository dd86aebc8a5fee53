#include "outputs/earlier_rows.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "outputs/tables.hpp"

namespace vidette {
namespace {

/// The part of a row up to the end of its source.
std::string_view sourcePart(std::string_view row, bool json) {
  if (json) return row.substr(0, row.find(",\"generation\":"));
  bool quoted = false;
  const auto end = std::ranges::find_if(
      row, [&](char letter) { return !(quoted ^= letter == '"') && letter == ','; });
  return {row.begin(), end};
}

}  // namespace

std::uint64_t checksumOf(std::string_view rows) {
  std::uint64_t sum = 0;
  for (std::size_t start = 0; start < rows.size();) {
    const std::size_t end = std::min(rows.find('\n', start), rows.size() - 1) + 1;
    sum += std::hash<std::string_view>{}(rows.substr(start, end - start));
    start = end;
  }
  return sum;
}

void forEachEarlierRow(
    const TableFile& table, const std::vector<std::string>& ids,
    const std::function<void(const std::string& id, const std::string& row)>& visit) {
  const bool json = table.header().empty();
  std::map<std::string, const std::string*, std::less<>> owners;
  for (const std::string& id : ids)
    owners.emplace(json ? std::string(sourcePart(toJson({.source = id}), true)) : csvCell(id), &id);
  std::ifstream file(table.path(), std::ios::binary);
  std::string row;
  bool quoted = false;
  for (std::string line; std::getline(file, line) && !file.eof();) {
    row += line + "\n";
    quoted ^= !json && std::ranges::count(line, '"') % 2 != 0;
    if (quoted) continue;
    if (const auto owner = owners.find(sourcePart(row, json)); owner != owners.end())
      visit(*owner->second, row);
    row.clear();
  }
}

}  // namespace vidette
