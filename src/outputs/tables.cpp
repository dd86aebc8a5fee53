#include "outputs/tables.hpp"

#include "core/timeline.hpp"
#include "util/text.hpp"

namespace vidette {
namespace {

template <typename Item>
std::string classCells(const Item& item) {
  return join(
      {csvCell(item.stage), csvCell(item.label),
       item.classId >= 0 ? std::to_string(item.classId) : "", formatFixed(item.confidence, 4)},
      ",");
}

std::string boxCells(const Box& box) {
  return join({formatFixed(box.x, 2), formatFixed(box.y, 2), formatFixed(box.width, 2),
               formatFixed(box.height, 2)},
              ",");
}

/// The objects and the classes of a scene or of an object.
template <typename Holder>
void addRows(const std::string& frame, const Holder& holder, const std::string& parent,
             std::string& rows) {
  for (const Classification& found : holder.classifications)
    rows += join({frame, "", classCells(found), ",,,,,,", parent, "\n"}, ",");
  for (const Object& object : holder.objects) {
    const std::string id = std::to_string(object.id);
    rows += join({frame, id, classCells(object), boxCells(object.box),
                  object.trackingId ? std::to_string(*object.trackingId) : "",
                  object.predicted ? "true" : "false", formatFixed(object.angle, 4), parent,
                  csvCell(object.text) + "\n"},
                 ",");
    addRows(frame, object, id, rows);
  }
}

}  // namespace

std::string_view csvHeader() {
  return "source,generation,sequence,time_s,id,stage,label,class_id,confidence,x,y,width,height,"
         "tracking_id,predicted,angle,parent_id,text\n";
}

std::string csvCell(std::string_view text) {
  std::string cell = validUtf8(text);
  const std::string_view visible = trim(cell);
  if (visible.find_first_of("=+-@") == 0 || cell.find_first_of("\t\r") == 0) cell.insert(0, "'");
  // Semicolons and tabs separate cells in some locales.
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + "\"";
}

std::string firstColumnsOf(std::string_view rows, std::size_t count) {
  std::string kept;
  std::size_t column = 0;
  bool quoted = false;
  for (const char letter : rows) {
    quoted ^= letter == '"';
    if (!quoted && letter == ',') ++column;
    if (!quoted && letter == '\n') column = 0;
    if (column < count) kept += letter;
  }
  return kept;
}

std::string csvRows(const Scene& scene) {
  const std::string frame =
      join({csvCell(scene.source), std::to_string(scene.generation), std::to_string(scene.sequence),
            scene.ptsNs ? formatFixed(static_cast<double>(*scene.ptsNs) / kSecondNs, 6) : ""},
           ",");
  std::string rows;
  const Scene shown = upright(scene);
  addRows(frame, shown, "", rows);
  if (!shown.text.empty())
    rows += join(
        {frame, ",,,", formatFixed(shown.textConfidence, 4), ",,,,,,,", csvCell(shown.text) + "\n"},
        ",");
  return rows;
}

std::string motRows(const Scene& scene, std::int64_t frame, bool tracked) {
  std::string rows;
  const Scene shown = upright(scene);
  for (const Object& object : shown.objects) {
    if (tracked && !object.trackingId) continue;
    rows +=
        join({std::to_string(frame), object.trackingId ? std::to_string(*object.trackingId) : "-1",
              boxCells(object.box), formatFixed(object.confidence, 4), "-1,-1,-1\n"},
             ",");
  }
  return rows;
}

}  // namespace vidette
