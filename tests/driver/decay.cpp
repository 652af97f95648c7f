#include "driver/decay.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include "roil/driver/archive_scalars.hpp"
#include "roil/driver/deck/common_keys.hpp"
#include "roil/io/output/files/output_file.hpp"

namespace roil::decay {
namespace {

namespace fs = std::filesystem;
using app::Span;
using driver::StagePlan;

class Marks : public driver::Output {
 public:
  explicit Marks(const Events& events) : events_(events) {}

  void open(const fs::path& folder, std::int64_t kept) override {
    std::ifstream earlier(folder / "marks.txt");
    std::int64_t bytes = 0;
    for (std::string line; kept-- > 0 && std::getline(earlier, line);) bytes += line.size() + 1;
    file_.emplace(folder / "marks.txt", bytes);
  }

  std::function<void()> capture(std::int64_t step, double time) override {
    return [this, step, time] {
      events_.before_mark(step);
      file_->append(fmt::format("{} {}\n", step, time));
    };
  }

  void sync() override { file_->sync(); }
  void finish() override { file_->append("end\n"); }

 private:
  const Events& events_;
  std::optional<OutputFile> file_;
};

class Solver : public app::Solver {
 public:
  Solver(const deck::Deck& deck, const std::vector<StagePlan>& plans, const Events& events)
      : deck_(deck), plans_(plans), events_(events), x_(deck["start"].number) {}

  void begin_stage(int stage) override { stage_ = stage; }

  Progress advance_within(Span limit, const deck::Value& /*stage*/) override {
    const StagePlan& plan = plans_[stage_];
    const deck::Value* goal = deck_["stages"].children[stage_].find("halve_to");
    Progress done{{0, 0}};
    while (done.taken.steps < limit.steps && limit.time - done.taken.time > 1e-13 &&
           !done.settled) {
      events_.before_step(steps_++);
      const double adaptive = std::min(0.07, limit.time - done.taken.time);
      const double timestep = plan.timestep > 0 ? plan.timestep : adaptive;
      x_ *= goal ? 0.5 : 1 - timestep;
      done = {{done.taken.steps + 1, done.taken.time + timestep}, goal && x_ <= goal->number};
    }
    return done;
  }

  std::vector<double> observe() override { return {x_}; }

  std::unique_ptr<driver::Output> make_output(std::size_t) override {
    return std::make_unique<Marks>(events_);
  }

  void checkpoint(app::State& state) override {
    state.saving() ? save(*state.saving()) : restore(*state.restoring(), state.stage());
  }

 private:
  void save(Archive& archive) {
    archive.put("decay/x", Archive::Reals{x_});
    archive.put("decay/steps", Archive::Integers{steps_});
  }

  void restore(const Archive& archive, int stage) {
    stage_ = stage;
    x_ = driver::read_real(archive, "decay/x");
    steps_ = driver::read_integer(archive, "decay/steps");
  }

  const deck::Deck& deck_;
  const std::vector<StagePlan>& plans_;
  const Events& events_;
  double x_;
  int stage_ = 0;
  std::int64_t steps_ = 0;
};

class Simulation : public driver::Simulation {
 public:
  Simulation(const deck::Deck& deck, const Events& events) : deck_(deck), events_(events) {
    for (const deck::Value& stage : driver::stages_of(deck)) {
      plans_.push_back(stage.find("halve_to")
                           ? StagePlan{stage["name"].text, {1000}, 0, true}
                           : driver::timed_plan(stage, stage["timestep"].number));
    }
  }

  const std::vector<StagePlan>& stages() const override { return plans_; }
  std::vector<Column> columns() const override { return {{"x", "m"}}; }

  std::vector<driver::OutputPlan> outputs() const override {
    return {{.name = "marks",
             .every = deck_["output"].find("marks"),
             .record_bytes = 10,
             .files = {"marks.txt"}}};
  }

  Report describe() const override { return Report::object(); }
  std::vector<std::string> warnings() const override { return {}; }
  std::int64_t state_bytes() const override { return 16; }

  driver::Rate rate(Span done, double seconds) const override {
    return {"time_per_second", "/s", done.time / seconds};
  }

  std::unique_ptr<app::Solver> make_solver(Device& device) const override {
    device.require_memory(events_.device_bytes);
    return std::make_unique<Solver>(deck_, plans_, events_);
  }

 private:
  const deck::Deck& deck_;
  const Events& events_;
  std::vector<StagePlan> plans_;
};

deck::Key keys() {
  using namespace deck;
  return driver::deck_schema(
      {.unit_systems = {"none"},
       .top = {quantity("start", Quantity::number, "the first x").by_default("1"),
               file("notes", "an input that is only hashed").optional()},
       .stage = {quantity("halve_to", Quantity::number, "halve x down to this").optional(),
                 quantity("timestep", Quantity::time, "zero adapts it").not_with("halve_to")},
       .output = {interval("marks", "the time between marks").optional()},
       .timeless_key = "halve_to"});
}

}  // namespace

driver::Program program(const Events& events) {
  return {.name = "decay",
          .description = "Exponential decay",
          .precisions = {"double"},
          .schema = keys(),
          .load = [&](deck::Deck& deck, const driver::Options&) {
            return std::make_unique<Simulation>(deck, events);
          }};
}

}  // namespace roil::decay
