#include "outputs/shared_tables.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "outputs/tables.hpp"
#include "outputs/track_table.hpp"
#include "util/fail.hpp"
#include "util/partial_file.hpp"

namespace vidette {
namespace {

/// A sum over lines, so that it does not depend on how rows were grouped or interleaved.
SharedTables::Checksum sumOf(std::string_view rows) {
  SharedTables::Checksum sum = 0;
  for (std::size_t start = 0; start < rows.size();) {
    const std::size_t end = std::min(rows.find('\n', start), rows.size() - 1) + 1;
    sum += std::hash<std::string_view>{}(rows.substr(start, end - start));
    start = end;
  }
  return sum;
}

/// The part of a row up to the end of its source.
std::string_view sourcePart(std::string_view row, bool json) {
  if (json) return row.substr(0, row.find(",\"generation\":"));
  bool quoted = false;
  const auto end = std::ranges::find_if(
      row, [&](char letter) { return !(quoted ^= letter == '"') && letter == ','; });
  return {row.begin(), end};
}

}  // namespace

SharedTables::SharedTables(const std::vector<Input>& inputs) {
  for (const Input& input : inputs) {
    ids_.push_back(input.id);
    add(input);
  }
}

void SharedTables::add(const Input& input) {
  const std::array<std::string_view, 5> headers{"", csvHeader(), kEventsHeader, CountTable::kHeader,
                                                TrackStory::kHeader};
  const std::vector<std::string> paths = input.settings->tables();
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (paths[i].empty() || tables_.contains(paths[i])) continue;
    Table& table = tables_[paths[i]];
    table.header = headers.at(i);
    table.appends = input.settings->outputs.append;
    if (open_) table.start(paths[i]);
  }
}

void SharedTables::Table::start(const std::string& path) {
  std::error_code absent;
  if (appends && std::filesystem::file_size(path, absent) > 0 && !absent) {
    file.emplace(path, OutputFile::Mode::Append);
  } else {
    file.emplace(path, OutputFile::Mode::Replace).write(header);
  }
}

void SharedTables::forEachEarlierRow(const std::string& path, const std::vector<std::string>& ids,
                                     const Visit& visit) const {
  const bool json = tables_.at(path).header.empty();
  std::map<std::string, const std::string*, std::less<>> owners;
  for (const std::string& id : ids)
    owners.emplace(json ? std::string(sourcePart(toJson({.source = id}), true)) : csvCell(id), &id);
  std::ifstream file(path, std::ios::binary);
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

std::map<std::string, SharedTables::Checksum> SharedTables::earlierChecksums() const {
  std::map<std::string, Checksum> sums;
  for (const auto& [path, table] : tables_)
    forEachEarlierRow(
        path, ids_, [&](const std::string& id, const std::string& row) { sums[id] += sumOf(row); });
  return sums;
}

void SharedTables::open() {
  if (std::exchange(open_, true)) return;
  for (auto& [path, table] : tables_) {
    if (kept_.empty() || table.appends) {
      table.start(path);
      continue;
    }
    PartialFile anew(std::filesystem::weakly_canonical(path));
    std::ofstream file(anew.path(), std::ios::binary);
    file << table.header;
    forEachEarlierRow(path, kept_,
                      [&](const std::string& /*id*/, const std::string& row) { file << row; });
    if (!file.flush()) fail("cannot write ", anew.path().string());
    anew.commit();
    table.file.emplace(path, OutputFile::Mode::Append);
  }
}

void SharedTables::write(const std::string& path, const std::string& id, const std::string& rows) {
  open();
  if (path.empty() || rows.empty()) return;
  if (std::optional<OutputFile>& file = tables_.at(path).file) file->write(rows);
  checksums_[id] += sumOf(rows);
}

}  // namespace vidette
