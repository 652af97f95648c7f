#include "roil/driver/application.hpp"

#include <list>

#include <fmt/core.h>

#include "embedded/frames_scene.hpp"
#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/deck/dataset_output.hpp"
#include "roil/driver/program.hpp"

namespace roil::app {
namespace {

constexpr const char* frames_name = "frames";

/// A deck, and what it will write.
struct Plan {
  const deck::Deck& deck;
  Outline outline;
  frames::Contents contents{};

  Plan(const Application& application, const deck::Deck& deck)
      : deck(deck), outline(application.outline(deck.root)) {
    if (const auto* grid = std::get_if<Grid>(&outline.geometry)) {
      const double scale = deck.units.scale(Quantity::length);
      contents.geometry = frames::Image{grid->cells, grid->corner * scale, grid->spacing * scale};
    } else {
      contents.geometry = frames::PolyData{std::get<Particles>(outline.geometry).count};
    }
    for (const Measure& array : outline.arrays)
      contents.arrays.push_back({array.name, array.components});
    if (const deck::Value* keys = frame_keys())
      contents.format = driver::read_format((*keys)["format"]);
  }

  const deck::Value* frame_keys() const {
    return outline.arrays.empty() ? nullptr : deck["output"].find(frames_name);
  }
};

/// Checks the size of what a solver returned, so that an application's mistake can't corrupt a
/// file.
void require_count(std::string_view what, std::size_t found, std::size_t expected) {
  if (found == expected) return;
  throw std::logic_error(
      fmt::format("the solver gave {} {}, but its outline has {}", found, what, expected));
}

frames::Values scaled_frame(const Plan& plan, Solver& solver) {
  const std::vector<std::vector<double>> given = solver.frame();
  require_count("arrays", given.size(), plan.outline.arrays.size());
  frames::Values values(given.size());
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Measure& array = plan.outline.arrays[i];
    require_count("values of " + array.name, given[i].size(),
                  plan.contents.items() * array.components);
    const double scale = plan.deck.units.scale(array.quantity);
    for (const double value : given[i]) values[i].push_back(static_cast<float>(value * scale));
  }
  return values;
}

class ApplicationSimulation : public driver::Simulation {
 public:
  ApplicationSimulation(const Application& application, const deck::Deck& deck,
                        const driver::Options& options)
      : application_(application),
        plan_(application, deck),
        precision_(options.precision),
        is_reproducible_(options.reproducible) {
    for (const deck::Value& stage : driver::stages_of(deck))
      stages_.push_back(driver::timed_plan(stage, stage["timestep"].number));
  }

  const std::vector<driver::StagePlan>& stages() const override { return stages_; }

  std::vector<Column> columns() const override {
    std::vector<Column> columns;
    for (const Measure& column : plan_.outline.columns) {
      const UnitSystem& units = plan_.deck.units;
      columns.push_back(
          {column.name, std::string(units.unit(column.quantity)), units.scale(column.quantity)});
    }
    return columns;
  }

  std::vector<driver::OutputPlan> outputs() const override {
    const deck::Value* keys = plan_.frame_keys();
    if (!keys) return {};
    const auto make = [this](Solver& solver) {
      return driver::make_dataset_output(
          frames_name, plan_.contents,
          [this, &solver](std::int64_t) { return scaled_frame(plan_, solver); });
    };
    return {{.name = frames_name,
             .every = keys->find("every"),
             .record_bytes = plan_.contents.frame_bytes(),
             .files = frames::dataset_files(frames_name, plan_.contents),
             .make = make}};
  }

  Report describe() const override {
    Report report;
    report[size()->item + "s"] = size()->count;
    return report;
  }

  std::vector<std::string> warnings() const override { return plan_.outline.warnings; }
  /// Estimated as one frame in double precision.
  std::int64_t state_bytes() const override { return 2 * plan_.contents.frame_bytes(); }
  std::int64_t warm_up_steps() const override { return 2; }

  driver::Rate rate(driver::Span done, double seconds) const override {
    return {"steps_per_second", "steps/s", static_cast<double>(done.steps) / seconds};
  }

  std::optional<driver::Size> size() const override {
    const bool is_grid = std::holds_alternative<Grid>(plan_.outline.geometry);
    return driver::Size{is_grid ? "cell" : "particle", plan_.contents.items()};
  }

  std::unique_ptr<driver::Solver> make_solver(Device& device) const override {
    tasks_.push_back({plan_.deck.root, device, precision_, is_reproducible_});
    return application_.make_solver(tasks_.back());
  }

 private:
  const Application& application_;
  Plan plan_;
  std::string precision_;
  bool is_reproducible_;
  std::vector<driver::StagePlan> stages_;
  /// Each outlives the solver that was made from it.
  mutable std::list<Task> tasks_;
};

deck::Key schema_of(const Application& application) {
  using namespace deck;
  std::vector<Key> stage = application.stage_keys;
  stage.push_back(quantity("timestep", Quantity::time, "the length of a step").positive());
  const Key frames = record(frames_name, "frames.vtkhdf, for ParaView",
                            {driver::every_key(), driver::format_key()});
  return driver::deck_schema({application.units, application.keys, stage, {frames.optional()}});
}

}  // namespace

int run(const Application& application, int argc, const char* const* argv) {
  const driver::Program program{
      .name = application.name,
      .description = application.description,
      .precisions = application.precisions,
      .schema = schema_of(application),
      .load =
          [&](const deck::Deck& deck, const driver::Options& options) {
            return std::make_unique<ApplicationSimulation>(application, deck, options);
          },
      .scene = embedded::frames_scene,
      .describe_methods = [&](const deck::Node&,
                              driver::Methods& methods) { methods.say(application.methods); }};
  return driver::run_program(program, argc, argv);
}

}  // namespace roil::app
