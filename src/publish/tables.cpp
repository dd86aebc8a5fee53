#include "publish/tables.hpp"

#include "core/objects.hpp"
#include "core/text.hpp"
#include "core/timeline.hpp"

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

}  // namespace

std::string_view csvHeader() {
  return "source,generation,sequence,time_s,id,stage,label,class_id,confidence,x,y,width,height,"
         "tracking_id,predicted\n";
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

std::string csvRows(const Scene& scene) {
  const std::string frame =
      join({csvCell(scene.source), std::to_string(scene.generation), std::to_string(scene.sequence),
            scene.ptsNs ? formatFixed(static_cast<double>(*scene.ptsNs) / kSecondNs, 6) : ""},
           ",");
  std::string rows;
  const Scene shown = upright(scene);
  forEachObject(shown.objects, [&](const Object& object) {
    rows += join({frame, std::to_string(object.id), classCells(object), boxCells(object.box),
                  object.trackingId ? std::to_string(*object.trackingId) : "",
                  object.predicted ? "true\n" : "false\n"},
                 ",");
  });
  for (const Classification& found : scene.classifications) {
    rows += join({frame, "", classCells(found), ",,,,,\n"}, ",");
  }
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
