#include <atomic>
#include <chrono>
#include <cmath>
#include <thread>

#include "driver/fixture.hpp"
#include "roil/driver/loop/io_thread.hpp"
#include "roil/io/output/checkpoint.hpp"

namespace roil::decay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Run : public WithDecay {};

TEST_F(Run, LogsOnScheduleAndAtTheEndOfEachStage) {
  write_deck(R"(
stages:
  - {name: first, steps: 25, timestep: 0.01}
  - {name: second, duration: 0.3, timestep: 0.05}
output: {log: {every: 0.1}, marks: 0.2}
)");
  ASSERT_EQ(run(), 0) << said;
  EXPECT_THAT(output("log.csv"), testing::StartsWith("step,time,stage,x [m]\n0,0,first,1\n"));
  EXPECT_THAT(logged(0), ElementsAre("0", "10", "20", "25", "26", "28", "30", "31"));
  EXPECT_THAT(logged(1), ElementsAre("0", "0.1", "0.2", "0.25", "0.3", "0.4", "0.5", "0.55"));
  EXPECT_NEAR(std::stod(logged(3).back()), std::pow(0.99, 25) * std::pow(0.95, 6), 1e-14);
  EXPECT_EQ(output("marks.txt"), "0 0\n20 0.2\n28 0.4\nend\n");
}

TEST_F(Run, NoTimePassesInATimelessStage) {
  write_deck(R"(
stages:
  - {name: settle, halve_to: 0.2}
  - {name: go, steps: 20, timestep: 0.01}
output: {log: {every: 10 steps}, marks: 10 steps}
)");
  ASSERT_EQ(run(), 0) << said;
  EXPECT_THAT(logged(0), ElementsAre("0", "3", "13", "23"));
  EXPECT_THAT(logged(1), ElementsAre("0", "0", "0.1", "0.2"));
  EXPECT_EQ(output("marks.txt"), "3 0\n13 0.1\n23 0.2\nend\n");
  EXPECT_FALSE(summary()["stages"]["settle"].contains("averages"));
}

TEST_F(Run, AdaptiveStepsLandOnEachInstant) {
  write_deck("stages: [{name: a, duration: 0.5, timestep: 0}]\noutput: {log: {every: 0.2}}");
  ASSERT_EQ(run(), 0) << said;
  EXPECT_THAT(logged(0), ElementsAre("0", "3", "6", "8"));
  EXPECT_THAT(logged(1), ElementsAre("0", "0.2", "0.4", "0.5"));
  EXPECT_EQ(output("marks.txt"), "8 0.5\nend\n");
}

TEST_F(Run, SummaryHasAveragesAndSpeed) {
  write_deck("stages: [{name: a, steps: 2, timestep: 0.5}]\noutput: {log: {every: 1 step}}");
  ASSERT_EQ(run({"--json"}), 0) << said;
  const auto result = nlohmann::json::parse(printed);
  EXPECT_EQ(result, summary());
  EXPECT_EQ(result["status"], "finished");
  EXPECT_DOUBLE_EQ(result["stages"]["a"]["averages"]["x"]["mean"], (1 + 0.5 + 0.25) / 3);
  EXPECT_GT(result["stages"]["a"]["time_per_second"], 0);
}

TEST_F(Run, BadInputWritesNothing) {
  write_deck("stages:\n  - {name: a, steps: 5, timestpe: 0.1}");
  EXPECT_EQ(run(), 2);
  EXPECT_THAT(said, HasSubstr("deck.yaml:2:25: stages[0].timestpe: unknown key; did you mean"));
  EXPECT_THAT(listing(), ElementsAre("deck.yaml"));
}

TEST_F(Run, AValueThatIsNotFiniteNeverReachesTheLog) {
  write_deck(R"(
stages: [{name: wild, steps: 100, timestep: 1e15}]
output: {log: {every: 5 steps}, checkpoint: {every: 10 steps}}
)");
  EXPECT_EQ(run(), 3);
  EXPECT_THAT(said, HasSubstr("stage 'wild': step 25: x is not finite"));
  EXPECT_EQ(summary()["status"], "failed");
  EXPECT_THAT(logged(0), ElementsAre("0", "5", "10", "15", "20"));
  const Archive last = read_checkpoint(folder / "out/checkpoint.h5");
  EXPECT_THAT(last.get<Archive::Integers>("clock/step"), ElementsAre(20));
}

TEST_F(Run, AFailedWriteGivesStatus4) {
  write_deck("stages: [{name: a, steps: 1000, timestep: 0.1}]\noutput: {marks: 1 step}");
  events.before_mark = [](std::int64_t step) {
    if (step == 7) throw OutputError("marks.txt: the disk is full");
  };
  EXPECT_EQ(run(), 4);
  EXPECT_THAT(said, HasSubstr("error: marks.txt: the disk is full"));
  EXPECT_EQ(summary()["status"], "failed");
}

TEST_F(Run, TooLittleMemoryGivesStatus4AndWritesNothing) {
  write_deck("stages: [{name: a, steps: 1, timestep: 0.1}]");
  events.device_bytes = std::size_t{1} << 60;
  EXPECT_EQ(run(), 4);
  EXPECT_THAT(said, HasSubstr("free"));
  EXPECT_THAT(listing(), ElementsAre("deck.yaml"));
}

TEST_F(Run, ASlowDiskSlowsTheRunAndLosesNothing) {
  write_deck("stages: [{name: a, steps: 100, timestep: 0.01}]\noutput: {marks: 1 step}");
  std::atomic<std::int64_t> written = 0;
  std::int64_t longest_lead = 0;
  events.before_mark = [&](std::int64_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ++written;
  };
  events.before_step = [&](std::int64_t step) {
    longest_lead = std::max(longest_lead, step - written);
  };
  ASSERT_EQ(run(), 0) << said;
  EXPECT_EQ(written, 101);
  EXPECT_LE(longest_lead, driver::IoThread::capacity);
}

TEST_F(Run, ReplacesResultsOnlyWhenAsked) {
  write_deck("stages: [{name: a, steps: 5, timestep: 0.1}]");
  ASSERT_EQ(run(), 0) << said;
  write_bytes(folder / "out/notes.txt", "mine");
  remove(folder / "out/checkpoint.h5");
  EXPECT_EQ(run(), 2);
  EXPECT_THAT(said, HasSubstr("--overwrite"));
  EXPECT_EQ(run({"--overwrite", "--set", "start=2"}), 0) << said;
  EXPECT_EQ(logged(3).front(), "2");
  EXPECT_EQ(output("notes.txt"), "mine");
}

TEST_F(Run, NeverReplacesAUsersDeck) {
  write_deck("stages: [{name: a, steps: 5, timestep: 0.1}]");
  EXPECT_EQ(run({"--out", folder, "--overwrite"}), 2);
  EXPECT_THAT(said, HasSubstr("which Roil did not write"));
  EXPECT_THAT(listing(), ElementsAre("deck.yaml"));
}

TEST_F(Run, QuietKeepsOnlyWarningsAndErrors) {
  write_deck("stages: [{name: a, duration: 0.52, timestep: 0.1}]");
  ASSERT_EQ(run({"--quiet"}), 0) << said;
  EXPECT_EQ(printed, "");
  EXPECT_THAT(said, testing::MatchesRegex("warning: [^\n]*no whole number of steps; 5 [^\n]*\n"));
}

class Commands : public WithDecay {};

TEST_F(Commands, CheckReportsAndWritesNothing) {
  write_deck("stages: [{name: a, duration: 10, timestep: 0.1}]\noutput: {marks: 1}");
  ASSERT_EQ(command("check", {"--json"}), 0) << said;
  const auto result = nlohmann::json::parse(printed);
  EXPECT_EQ(result["stages"]["a"]["steps"], 100);
  EXPECT_EQ(result["disk_bytes"]["marks"], 11 * 10);
  EXPECT_THAT(listing(), ElementsAre("deck.yaml"));
}

TEST_F(Commands, BenchWarmsUpAndTimesTheLastStageInWhichTimePasses) {
  write_deck(R"(
stages:
  - {name: a, steps: 1, timestep: 0.1}
  - {name: b, steps: 1, timestep: 1e-9}
  - {name: c, halve_to: 0.1}
)");
  std::int64_t steps = 0;
  events.before_step = [&](std::int64_t) { ++steps; };
  ASSERT_EQ(command("bench", {"--json", "--seconds", "0.05"}), 0) << said;
  const auto result = nlohmann::json::parse(printed);
  EXPECT_EQ(result["stage"], "b");
  EXPECT_GE(result["seconds"], 0.05);
  EXPECT_GE(steps - result["steps"].get<std::int64_t>(), 500);
  EXPECT_EQ(result["allocations"], 0);
  EXPECT_THAT(listing(), ElementsAre("deck.yaml"));
}

TEST_F(Commands, ABadCommandLineGivesStatus2) {
  write_deck("stages: [{name: a, steps: 5, timestep: 0.1}]");
  EXPECT_EQ(call({"chek", "deck.yaml"}), 2);
  EXPECT_THAT(said, HasSubstr("did you mean 'check'?"));
  EXPECT_EQ(call({"run"}), 2);
  EXPECT_EQ(run({"--device", "tpu"}), 2);
  EXPECT_EQ(run({"--precision", "half"}), 2);
  EXPECT_EQ(run({"--threads", "0"}), 2);
  EXPECT_EQ(run({"--fast"}), 2);
  EXPECT_EQ(command("bench", {"--seconds", "-1"}), 2);
}

TEST_F(Commands, AGpuThatIsAskedForIsNeverReplaced) {
  write_deck("stages: [{name: a, steps: 5, timestep: 0.1}]");
  EXPECT_EQ(run({"--device", "gpu:999"}), 4);
  EXPECT_THAT(said, Not(HasSubstr("running on the CPU")));
  EXPECT_THAT(listing(), ElementsAre("deck.yaml"));
}

}  // namespace
}  // namespace roil::decay
