#include "util/file_stamps.hpp"

#include <utility>

#include "util/fail.hpp"

namespace vidette {
namespace {

thread_local ReadLog* currentReadLog = nullptr;

std::string stampOfEntry(const std::filesystem::path& path) {
  std::error_code absent;
  return concat(path.string(), " ", std::filesystem::file_size(path, absent), " ",
                std::filesystem::last_write_time(path, absent).time_since_epoch().count(), "\n");
}

std::string inOrder(const std::set<std::string>& stamps) {
  std::string text;
  for (const std::string& stamp : stamps) text += stamp;
  return text;
}

}  // namespace

std::string stampOf(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_directory(path, error)) return stampOfEntry(path);
  std::set<std::string> stamps;
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied,
                                              error);
       !error && entry != fs::end(entry); entry.increment(error))
    stamps.insert(stampOfEntry(*entry));
  return inOrder(stamps);
}

ReadLog::ReadLog() : outer_(std::exchange(currentReadLog, this)) {}

ReadLog::~ReadLog() {
  currentReadLog = outer_;
}

void ReadLog::add(const std::filesystem::path& path) {
  if (currentReadLog != nullptr) currentReadLog->stamps_.insert(stampOfEntry(path));
}

std::string ReadLog::stamps() const {
  return inOrder(stamps_);
}

}  // namespace vidette
