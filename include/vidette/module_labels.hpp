#pragma once

// Label files for loadable modules, with the Qualcomm IM SDK's names.

// NOLINTBEGIN(readability-identifier-naming)

#include <cstdint>
#include <fstream>

#include "vidette/module_json.hpp"

struct Label {
  std::string name;
  uint32_t color = 0;
};

class LabelsParser {
 public:
  /// Reads a JSON list of objects with id, label and color, or else one name a line. A blank line
  /// keeps its id.
  bool LoadFromFile(const std::string& path) {
    labels_.clear();
    std::ifstream file(path);
    std::ostringstream content;
    content << file.rdbuf();
    std::string text = content.str();
    if (text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);
    if (!file || text.find('\0') != std::string::npos) return false;
    const std::size_t start = text.find_first_not_of(" \t\r\n");
    const bool json =
        start != std::string::npos && text[start] == '[' &&
        text.find_first_not_of(" \t\r\n", start + 1) == text.find_first_of("{]", start);
    return json ? loadJson(text) : loadLines(text);
  }

  /// "unknown" for an id that the file leaves out.
  std::string GetLabel(int32_t id) const {
    return labels_.count(id) > 0 ? labels_.at(id).name : "unknown";
  }
  uint32_t GetColor(int32_t id) const {
    return labels_.count(id) > 0 ? labels_.at(id).color : 0x0000000F;
  }
  int32_t Size() const { return static_cast<int32_t>(labels_.size()); }

 private:
  static uint32_t colorFor(int32_t id) {
    return (static_cast<uint32_t>(id) + 1) * 0x9E3779B9U | 0x404040FFU;
  }

  bool loadLines(const std::string& text) {
    std::istringstream lines(text);
    int32_t id = 0;
    for (std::string line; std::getline(lines, line); ++id) {
      line.erase(line.find_last_not_of(" \t\r") + 1);
      if (!line.empty()) labels_[id] = {line, colorFor(id)};
    }
    return !labels_.empty();
  }

  bool loadJson(const std::string& text) {
    const JsonValue::Ptr list = JsonValue::Parse(text);
    if (!list) return false;
    try {
      for (const JsonValue::Ptr& entry : list->AsArray()) {
        if (!(entry->GetNumber("id") >= 0 && entry->GetNumber("id") <= INT32_MAX)) return false;
        const auto id = static_cast<int32_t>(entry->GetNumber("id"));
        const bool colored = entry->AsObject().count("color") > 0;
        labels_[id] = {
            entry->GetString("label"),
            colored ? static_cast<uint32_t>(std::stoul(entry->GetString("color"), nullptr, 16))
                    : colorFor(id)};
      }
    } catch (const std::exception&) {
      return false;
    }
    return true;
  }

  std::map<int32_t, Label> labels_;
};

// NOLINTEND(readability-identifier-naming)
