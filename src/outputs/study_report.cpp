#include "outputs/study_report.hpp"

#include <algorithm>

#include "outputs/output_file.hpp"
#include "util/fail.hpp"
#include "util/installation.hpp"
#include "util/partial_file.hpp"
#include "util/text_file.hpp"

namespace vidette {
namespace {

std::string reportPart(const char* name) {
  return readTextFile(dataFolder() / "report" / name, "report's part");
}

}  // namespace

void StudyReport::check(const std::string& path) {
  requireWritable(path);
  requireFile(dataFolder() / "report/chart.js", "report's chart library");
}

StudyReport::StudyReport(std::string path) : path_(std::move(path)) {
  check(path_);
}

bool StudyReport::claimPictures() {
  const std::scoped_lock lock(mutex_);
  return pictured_++ < kMaxPictured;
}

void StudyReport::add(const std::string& source, std::string json, bool hasFrames) {
  const std::scoped_lock lock(mutex_);
  if (studies_.size() == kMaxInputs)
    fail("a report covers at most ", kMaxInputs, " inputs, so it lacks ", source);
  hasFrames_ = hasFrames_ || hasFrames;
  studies_.emplace_back(source, std::move(json));
}

void StudyReport::flush() {
  const std::scoped_lock lock(mutex_);
  if (!hasFrames_) return;
  std::ranges::stable_sort(studies_, {}, [](const auto& study) { return study.first; });
  std::string data = "[";
  for (const auto& [source, json] : studies_) {
    if (data.size() > 1) data += ',';
    // So no name can end the script element.
    for (const char letter : json) letter == '<' ? data += "\\u003c" : data += letter;
  }
  std::string page = reportPart("report.html");
  page.insert(page.find("</head>"), "<style>\n" + reportPart("report.css") + "</style>\n");
  page.insert(page.find("</body>"),
              concat(R"(<script type="application/json" id="studies">)", data,
                     "]</script>\n<script>", reportPart("chart.js"), "</script>\n<script>",
                     reportPart("report.js"), "</script>\n"));
  writeWholeFile(path_, page);
}

}  // namespace vidette
