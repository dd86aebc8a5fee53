#include "job/options.hpp"

#include <rapidcheck/gtest.h>

#include "job/source_settings.hpp"
#include "support/basics.hpp"

namespace vidette::test {
namespace {

/// Words as users have them, which a reader could take for syntax.
std::string anyAwkwardText() {
  return *rc::gen::element<std::string>("a", "red, crimson", "${HOME}", "$${x}", "false", "off",
                                        "no", "7", "~", "say \"hi\"", "a: b #c", "back\\slash",
                                        "\xE2\x82\xAC", "two\nlines", "[x]");
}

template <typename Table, typename Owner>
void setSomeOptions(const Table& table, Owner& owner) {
  for (const Option<Owner>& option : table) {
    if (*rc::gen::inRange(0, 3) != 0 || std::string_view(option.key) == "start-time") continue;
    const double number = std::lerp(option.least, option.most, *rc::gen::inRange(0, 1001) / 1000.0);
    option.in(owner, ByType{[](bool& value) { value = !value; },
                            [&](int& value) { value = static_cast<int>(number); },
                            [&](double& value) { value = number; },
                            [&](std::optional<float>& value) { value = number; },
                            [&](std::string& value) {
                              value = option.form == Form::Choice
                                          ? *rc::gen::elementOf(option.choices())
                                          : anyAwkwardText();
                            },
                            [&](std::vector<std::string>& value) {
                              value = {anyAwkwardText(), anyAwkwardText()};
                              if (option.form == Form::Polygons)
                                value = {"0,0,9,0,9,9", "0,0,5%,0,5%,5%"};
                            }});
  }
}

Stage anyStage() {
  Stage stage{.chained = *rc::gen::arbitrary<bool>()};
  setSomeOptions(kStageOptions, stage);
  stage.tiles = stage.tiles || stage.tileSize > 0;
  return stage;
}

template <typename Table, typename Owner>
void requireSameOptions(const Table& table, const Owner& one, const Owner& other) {
  for (const Option<Owner>& option : table) {
    if (!option.isSameIn(one, other)) RC_FAIL(option.key);
  }
}

RC_GTEST_PROP(Options, AJobThatIsWrittenAndReadIsTheSame, ()) {
  Job job{.sources = {{.location = "in.mp4", .stages = {anyStage()}}},
          .stages = {anyStage(), anyStage()}};
  Source& source = job.sources[0];
  setSomeOptions(kJobOptions, job);
  setSomeOptions(kOutputOptions, job.outputs);
  setSomeOptions(kSourceOptions, source);
  setSomeOptions(kOutputOptions, source.outputs);
  for (const Option<Outputs>& option : kOutputOptions) {
    if (!option.isSetIn(source.outputs) && *rc::gen::arbitrary<bool>())
      source.off.emplace_back(option.key);
  }
  for (const char* key : {"track", "lines"}) {
    if (*rc::gen::arbitrary<bool>()) source.off.emplace_back(key);
  }

  const Job back = parseJob(toJson(job));
  RC_ASSERT(back.stages == job.stages);
  RC_ASSERT(back.sources.at(0).stages == source.stages);
  RC_ASSERT(std::ranges::is_permutation(back.sources[0].off, source.off));
  requireSameOptions(kJobOptions, back, job);
  requireSameOptions(kOutputOptions, back.outputs, job.outputs);
  requireSameOptions(kSourceOptions, back.sources[0], source);
  requireSameOptions(kOutputOptions, back.sources[0].outputs, source.outputs);
}

SourceSettings settingsOfSource(const std::string& own) {
  const Job job = parseJob(
      "{lines: {gate: '0,0,9,9'}, gpu-frames: true, sources: {a: {location: a.mp4, " + own +
      "}}, outputs: {json: all.jsonl, out: all.mp4, blur: face, bulk: true, bitrate: 900}}");
  return SourceSettings::of(job, job.sources.at(0));
}

TEST(Options, ASourceAddsToTheJobsReplacesItOrTurnsItOff) {
  const SourceSettings more = settingsOfSource("outputs: {json: own.jsonl, blur: plate}");
  EXPECT_EQ(more.outputs.json, "own.jsonl");
  EXPECT_THAT(more.outputs.blur, ElementsAre("face", "plate"));
  EXPECT_TRUE(more.outputs.bulk && more.track && more.gpuFrames);

  const SourceSettings less = settingsOfSource(
      "track: false, lines: off, gpu-frames: no, outputs: {json: false, blur: [], bulk: no, "
      "bitrate: 0}");
  EXPECT_EQ(less.outputs.json, "");
  EXPECT_EQ(less.outputs.annotated, "all.mp4");
  EXPECT_EQ(less.outputs.bitrate, 0);
  EXPECT_TRUE(less.outputs.blur.empty() && less.site.lines.empty());
  EXPECT_FALSE(less.outputs.bulk || less.track || less.gpuFrames);
}

TEST(Options, AValueOutOfRangeIsRefusedByItsKey) {
  const auto errorWith = [](const Stage& stage, const Source& source = {}) {
    return errorOf([&] { SourceSettings::of({.stages = {stage}}, source); });
  };
  EXPECT_EQ(errorWith({.batchSize = 0}), "the batch-size is 0; expected a number from 1 to 256");
  EXPECT_THAT(errorWith({.nmsThreshold = NAN}), HasSubstr("nms-threshold is nan"));
  EXPECT_THAT(errorWith({.overload = "drop"}), HasSubstr("expected one of auto, wait, skip"));
  EXPECT_THAT(errorWith({}, {.off = {"metrics"}}), HasSubstr("cannot turn off 'metrics'"));
}

TEST(Options, ABatchsTimeoutIsMillisecondsUnlessItHasAUnit) {
  for (const auto& [text, expected] : {std::pair("50", 50), {"50ms", 50}, {"2s", 2000}}) {
    const std::string job = std::string("{sources: a, stages: {batch-timeout: ") + text + "}}";
    EXPECT_EQ(parseJob(job).stages.at(0).batchTimeoutMs, expected);
  }
}

}  // namespace
}  // namespace vidette::test
