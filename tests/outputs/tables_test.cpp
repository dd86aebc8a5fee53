#include "outputs/tables.hpp"

#include "outputs/output_file.hpp"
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

TEST(OutputFile, NamesAFullDisk) {
  EXPECT_EQ(errorOf([] { OutputFile("/dev/full", OutputFile::Mode::Append).write("x\n"); }),
            "cannot write /dev/full: No space left on device");
}

}  // namespace
}  // namespace vidette::test
