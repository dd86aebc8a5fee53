#include "outputs/tables.hpp"

#include "core/timeline.hpp"
#include "outputs/output_file.hpp"
#include "outputs/period_table.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

TEST(Csv, TextStaysText) {
  EXPECT_EQ(csvCell("traffic light"), "traffic light");
  EXPECT_EQ(csvCell("a,\"b\"\n"), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(csvCell("x;=1"), "\"x;=1\"");
  for (const std::string formula : {"=1+1", "+1", "-1", "@SUM(A1)", " =1"})
    EXPECT_EQ(csvCell(formula), "'" + formula);
}

TEST(Tables, RowsAreInUprightPixels) {
  const Scene scene{.source = "a.mp4",
                    .sequence = 3,
                    .ptsNs = 1'500'000'000,
                    .size = {100, 60},
                    .orientation = Orientation::Rotate90,
                    .objects = {{.id = 0,
                                 .stage = "m",
                                 .label = "car",
                                 .classId = 2,
                                 .confidence = 0.5F,
                                 .box = {10, 20, 30, 10},
                                 .trackingId = 9,
                                 .predicted = true},
                                {.id = 1, .label = "new", .confidence = 1, .box = {0, 0, 1, 1}}}};
  EXPECT_EQ(csvRows(scene),
            "a.mp4,0,3,1.500000,0,m,car,2,0.5000,30.00,10.00,10.00,30.00,9,true,0.0000,,\n"
            "a.mp4,0,3,1.500000,1,,new,,1.0000,59.00,0.00,1.00,1.00,,false,0.0000,,\n");
  EXPECT_EQ(motRows(scene, 4, true), "4,9,30.00,10.00,10.00,30.00,0.5000,-1,-1,-1\n");
}

TEST(Counts, AFilesPeriodsAreGivenAsTheyEndAndALateClassGetsItsZeros) {
  CountTable counts({.lines = {{.name = "g"}}}, Periods({.everySeconds = 10}, {}), {});
  const auto at = [&](int second, const std::string& crosser = "") {
    Scene scene{.source = "a", .ptsNs = second * kSecondNs};
    if (!crosser.empty()) {
      scene.objects = {{.label = crosser, .trackingId = 1}};
      scene.events = {{.type = "crossing", .label = crosser, .name = "g", .direction = "in"}};
    }
    return counts.add(scene);
  };
  const auto rows = [](int from, int span, const char* label, int in) {
    const std::string start =
        "a," + std::to_string(from) + ".000,," + std::to_string(span) + ".000";
    return start + ",g,in," + label + "," + std::to_string(in) + ",,,,,\n" + start + ",g,out," +
           label + ",0,,,,,\n";
  };
  EXPECT_EQ(at(0) + at(9, "car"), "");
  EXPECT_EQ(at(10, "car"), rows(0, 10, "car", 1));
  EXPECT_EQ(at(3, "bus"), "");  // A time that steps back counts in the period that is open.
  EXPECT_EQ(at(21), rows(0, 10, "bus", 0) + rows(10, 10, "bus", 1) + rows(10, 10, "car", 1));
  EXPECT_EQ(counts.breakOff(), rows(20, 2, "bus", 0) + rows(20, 2, "car", 0));
}

TEST(OutputFile, NamesAFullDisk) {
  EXPECT_EQ(errorOf([] { OutputFile("/dev/full", OutputFile::Mode::Append).write("x\n"); }),
            "cannot write /dev/full: No space left on device");
}

}  // namespace
}  // namespace vidette::test
