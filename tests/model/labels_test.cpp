#include <random>

#include "model/readers/label_file.hpp"
#include "model/readers/readers.hpp"
#include "support/basics.hpp"
#include "support/tiny_tflite.hpp"
#include "util/text_file.hpp"

namespace vidette::test {
namespace {

using namespace std::string_view_literals;

Labels read(std::string_view bytes) {
  const TempFolder folder;
  return readLabels(folder.write("labels", bytes));
}

TEST(LabelFile, IdsNeverShift) {
  for (
      const std::string_view bytes : {
          "cat\n\ncafé, \"x\"\n"sv,
          "cat\r\n\r\ncafé, \"x\""sv,
          "cat\r\rcafé, \"x\"\r\r"sv,
          "\xEF\xBB\xBF cat \n \ncafé, \"x\"\n\n"sv,
          "cat\n\ncaf\xE9, \"x\""sv,
          "\xFF\xFE"
          "c\0a\0t\0\r\0\n\0\r\0\n\0c\0a\0f\0\xE9\0,\0 \0\"\0x\0\"\0"sv,
          "\xFE\xFF\0c\0a\0t\0\n\0\n\0c\0a\0f\0\xE9\0,\0 \0\"\0x\0\""sv,
          "0  cat\n2  café, \"x\"\n"sv,
          "index,mid,display_name\n2,b,\"café, \"\"x\"\"\"\n\n0,a,cat\n"sv,
          "My classes\n\nID;Label\n0;cat\n2;café, \"x\"\n"sv,
          "# a map\nitem { name: 'a' id: 0 display_name: \"cat\" }\nitem{id:2 name:'café, \"x\"'}"sv,
          "path: .\nnames:\n  2: café, \"x\"\n  0: cat\n"sv,
          R"(["cat", "", "café, \"x\""])"sv,
          R"({"2": "café, \"x\"", "0": "cat"})"sv,
          R"([{"id": 2, "label": "café, \"x\""}, {"id": 0, "label": "cat"}])"sv,
      }) {
    const Labels labels = read(bytes);
    EXPECT_THAT(labels.names, ElementsAre("cat", "", "café, \"x\"")) << bytes;
    EXPECT_EQ(labels.nameOf(1), "1");
  }
}

TEST(LabelFile, NamesThatLookLikeSyntaxStayNames) {
  EXPECT_THAT(read("30 km/h\n50 km/h\n").names, ElementsAre("30 km/h", "50 km/h"));
  EXPECT_THAT(read("[blank]\n#\n1\n").names, ElementsAre("[blank]", "#", "1"));
  EXPECT_THAT(read("names: [no, 7, 1.50, '007']").names, ElementsAre("no", "7", "1.50", "007"));
}

TEST(LabelFile, FilesWithIdsCarryColoursAndLeaveClassesOut) {
  for (
      const char* text :
      {R"([{"id": 16, "label": "otter", "color": "0x3366CCFF"}])",
       R"([{"id": 16, "label": "otter", "color": "#3366CC"}])",
       R"x((structure)"otter,id=(guint)0x10,links=(guint)<0x01,0x02>,color=(guint)0x3366CCFF;")x"}) {
    const Labels labels = read(text);
    EXPECT_EQ(labels.nameOf(16), "otter");
    EXPECT_EQ(labels.colorOf(16), 0x3366CCFF);
    EXPECT_TRUE(labels.onlyNamed);
  }
}

TEST(LabelFile, RefusesWhatItCannotReadRightly) {
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, const char*>>{
           {"\n\n", "is empty"},
           {"[\n]", "is empty"},
           {std::string("PK\3\4\0\0\0"sv), "is not text"},
           {std::string(1'000'001, '\n'), "more than 1000000 lines"},
           {std::string(17 * kMebibyte, 'a'), "the limit is 16 MiB"},
           {R"([{"id": 1, "label": "a"}, {"id": 1, "label": "b"}])",
            "the id 1 is both 'a' and 'b'"},
           {R"([{"id": -1, "label": "a"}])", "has the id '-1'"},
           {R"([{"id": 1, "label": "a", "color": "green"}])", "has the colour 'green'"},
           {"id,name\n0,a,b\n", "does not have the header's 2 cells"},
           {"names:\n  0: a\n  0: b\n", "'0' is given twice"},
           {"names: &a [*a]\n", "nested more than 32"}}) {
    EXPECT_THAT(errorOf([text = std::string_view(bytes)] { read(text); }), HasSubstr(cause));
  }
}

TEST(TfliteReader, SurvivesAnyDamage) {
  const TempFolder folder;
  const std::string whole = reshaperTflite(DataType::Int8, {0.5F, 3});
  std::mt19937 random(4);  // NOLINT(bugprone-random-generator-seed)
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes =
        whole.substr(0, round % 5 == 0 ? random() % whole.size() + 1 : whole.size());
    for (int i = 0; i < 4; ++i) bytes[random() % bytes.size()] = static_cast<char>(random());
    struct : Network {
      std::unique_ptr<Request> createRequest() override { return nullptr; }
      void save(const std::filesystem::path& /*path*/) override {}
    } network;
    network.inputs = network.outputs = {{"first", DataType::Int8}, {"flat", DataType::Int8}};
    try {
      Description facts;
      readTflite(folder.write("m.tflite", bytes), facts);
      readTfliteTensors(folder / "m.tflite", network);
    } catch (const std::exception&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace vidette::test
