#include "model/readers/label_text.hpp"

#include <algorithm>
#include <charconv>
#include <span>

#include "util/fail.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

using Lines = std::vector<std::string_view>;
constexpr std::string_view kStructure = "(structure)";
constexpr auto kNowhere = std::string_view::npos;

std::optional<std::uint32_t> wholeNumber(std::string_view text, int base) {
  if (text.starts_with("0x") || text.starts_with("0X")) return wholeNumber(text.substr(2), 16);
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && text.find_first_of("\"'") == 0;
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// Qualcomm's older form: (structure)"person,id=(guint)0x0,color=(guint)0x00FF00FF;"
Labels fromStructures(const Lines& lines, LabelsById labels) {
  for (std::string_view line : lines) {
    if (line.starts_with(kStructure)) line = unquoted(line.substr(kStructure.size()));
    const auto field = [&](std::string_view key) {
      const std::size_t at = line.find(key);
      std::string_view value = at == kNowhere ? "" : line.substr(at + key.size());
      value = value.substr(0, value.find_first_of(",;"));
      return trim(value.substr(value.find(')') + 1));
    };
    labels.add(field(",id="), line.substr(0, line.find(',')), field(",color="));
  }
  return std::move(labels).finish();
}

/// Takes the next word, brace or quoted string of protobuf's text format.
std::string_view takeToken(std::string_view& rest) {
  for (;;) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t\n:,;"), rest.size()));
    if (!rest.starts_with('#')) break;
    rest.remove_prefix(std::min(rest.find('\n'), rest.size()));
  }
  std::size_t length = std::max<std::size_t>(rest.find_first_of(" \t\n:,;{}"), 1);
  if (rest.find_first_of("\"'") == 0) {
    for (length = 1; length < rest.size() && rest[length] != rest[0];)
      length += rest[length] == '\\' ? 2 : 1;
    ++length;
  }
  const std::string_view token = rest.substr(0, length);
  rest.remove_prefix(token.size());
  return token;
}

/// TensorFlow's: item { id: 1 name: "cat" display_name: "Cat" }
Labels fromLabelMap(std::string_view text, LabelsById labels) {
  std::map<std::string_view, std::string_view> fields;
  int depth = 0;
  for (std::string_view token = takeToken(text); !token.empty(); token = takeToken(text)) {
    if (token == "{") {
      ++depth;
    } else if (token == "}" && --depth == 0) {
      labels.add(fields["id"], fields[fields.contains("display_name") ? "display_name" : "name"],
                 "");
      fields.clear();
    } else if (depth == 1 && (token == "id" || token == "name" || token == "display_name")) {
      fields[token] = unquoted(takeToken(text));
    }
  }
  return std::move(labels).finish();
}

std::vector<std::string> cellsOf(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"' && (quoted || trim(cells.back()).empty())) {
      if (quoted && line.substr(i + 1).starts_with('"')) {
        cells.back() += line[++i];
      } else {
        quoted = !quoted;
      }
    } else if (line[i] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[i];
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  return cells;
}

struct Header {
  char separator;
  std::size_t id;
  std::size_t name;
  std::size_t color;
  std::size_t width;
};

std::optional<Header> headerIn(std::string_view line) {
  for (const char separator : {',', ';', '\t', '|'}) {
    std::string plain = lowercase(line);
    std::erase_if(plain, [](char letter) { return letter == ' ' || letter == '_'; });
    const std::vector<std::string> cells = cellsOf(plain, separator);
    const auto column = [&](std::initializer_list<const char*> names) {
      auto found = cells.end();
      for (const char* name : names)
        found = found == cells.end() ? std::ranges::find(cells, name) : found;
      return static_cast<std::size_t>(found - cells.begin());
    };
    const Header header{separator, column({"index", "id", "classid"}),
                        column({"displayname", "label", "name", "classname", "class"}),
                        column({"color", "colour"}), cells.size()};
    if (header.id < cells.size() && header.name < cells.size()) return header;
  }
  return std::nullopt;
}

Labels fromTable(std::span<const std::string_view> rows, const Header& header, LabelsById labels,
                 const std::string& origin) {
  for (const std::string_view row : rows) {
    std::vector<std::string> cells = cellsOf(row, header.separator);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.empty()) continue;
    if (cells.size() > header.width || cells.size() <= std::max(header.id, header.name)) {
      fail(origin, ": the row '", excerpt(row), "' does not have the header's ", header.width,
           " cells");
    }
    cells.resize(header.width + 1);
    labels.add(cells[header.id], cells[header.name], cells[header.color]);
  }
  return std::move(labels).finish();
}

/// "0 person" or "0: person". Names that merely begin with numbers, such as "30 km/h", do not
/// count up from 0 or 1.
std::optional<Labels> fromNumberedLines(const Lines& lines, LabelsById labels) {
  std::optional<std::uint32_t> previous;
  for (const std::string_view line : lines) {
    const std::size_t end = line.find_first_of(" \t:,;");
    const std::optional<std::uint32_t> id = wholeNumber(line.substr(0, end), 10);
    constexpr std::uint32_t kLargestGap = 4;
    if (end == kNowhere || !id ||
        (previous ? *id <= *previous || *id > *previous + kLargestGap : *id > 1))
      return std::nullopt;
    labels.add(line.substr(0, end), unquoted(line.substr(end + 1)), "");
    previous = id;
  }
  return std::move(labels).finish();
}

}  // namespace

void LabelsById::add(std::string_view id, std::string_view name, std::string_view color) {
  id = trim(id);
  if (id.ends_with(".0")) id.remove_suffix(2);  // As data frames write whole numbers.
  const std::uint32_t index = wholeNumber(id, 10).value_or(kMaxClasses);
  if (index >= kMaxClasses) {
    fail(origin_, ": '", excerpt(name), "' has the id '", excerpt(id),
         "'; expected a whole number from 0 to ", kMaxClasses - 1);
  }
  if (labels_.has(static_cast<int>(index))) {
    fail(origin_, ": the id ", index, " is both '", excerpt(labels_.names[index]), "' and '",
         excerpt(name), "'");
  }
  labels_.names.resize(std::max<std::size_t>(labels_.names.size(), index + 1));
  labels_.names[index] = trim(name);
  if (color.empty()) return;

  const std::string_view digits =
      color.substr(std::min(color.find_first_of("#xX") + 1, color.size()));
  const std::optional<std::uint32_t> value = wholeNumber(digits, 16);
  if (!value)
    fail(origin_, ": '", excerpt(name), "' has the colour '", excerpt(color),
         "'; expected one like 0x00FF00FF");
  labels_.colors[static_cast<int>(index)] = digits.size() == 6 ? *value << 8 | 0xFF : *value;
}

Labels LabelsById::finish() && {
  labels_.onlyNamed = true;
  return std::move(labels_);
}

Labels parseLabelText(std::string_view text, const std::string& origin) {
  Lines lines = split(text, '\n');
  Lines filled;
  for (std::string_view& line : lines) {
    line = trim(line);
    if (!line.empty() && !line.starts_with('#')) filled.push_back(line);
  }
  const LabelsById byId(origin);
  if (!filled.empty()) {
    if (filled.front().starts_with(kStructure)) return fromStructures(filled, byId);
    std::string_view start = text;
    if (takeToken(start) == "item" && takeToken(start) == "{") return fromLabelMap(text, byId);
    constexpr std::size_t kMaxTitleRows = 5;
    for (std::size_t i = 0; i < std::min(filled.size(), kMaxTitleRows); ++i) {
      if (const auto header = headerIn(filled[i]))
        return fromTable(std::span(filled).subspan(i + 1), *header, byId, origin);
    }
    if (const auto numbered = fromNumberedLines(filled, byId)) return *numbered;
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return {{lines.begin(), lines.end()}};
}

}  // namespace vidette
