#include "roil/mdsim/features/stages/ramps.hpp"

#include <fmt/core.h>

#include "roil/driver/folder/resuming.hpp"
#include "roil/driver/time/clock.hpp"

namespace roil::mdsim {
namespace {

/// The key that ramps a value over the stage, or null.
const char* ramp_of(const md::Dynamics& dynamics) {
  const auto& bath = dynamics.thermostat;
  if (bath && bath->final_temperature.value_or(bath->temperature) != bath->temperature)
    return "final_temperature";
  return dynamics.pair_scale[0] != dynamics.pair_scale[1] ? "pair_scale" : nullptr;
}

/// The steps of a stage in the checkpoint's deck, of which only the length is read.
std::int64_t saved_steps(const Archive& checkpoint, int stage, double timestep) {
  const deck::Node saved = driver::saved_document(checkpoint);
  const deck::Node& keys = saved["stages"].children.at(stage);
  const deck::Key schema =
      deck::record("", "a length",
                   {deck::text("units", ""), deck::integer("steps", "").optional(),
                    deck::quantity("duration", Quantity::time, "").optional()});
  const deck::Node document{
      .form = deck::Node::Form::map,
      .children = {saved["units"], keys[keys["steps"] ? "steps" : "duration"]}};
  const deck::Deck length = deck::resolve(document, schema, {});
  if (const deck::Value* steps = length.root.find("steps")) return steps->integer;
  return driver::nearest_steps(length["duration"].number, timestep);
}

}  // namespace

void refuse_stretched_ramp(const Setup& setup, const Archive& checkpoint) {
  const driver::Clock clock = driver::Clock::restore(checkpoint);
  if (clock.stage_steps == 0 || clock.stage >= std::ssize(setup.stages)) return;
  const auto* dynamics = std::get_if<md::Dynamics>(&setup.stages[clock.stage].method);
  const char* ramp = dynamics ? ramp_of(*dynamics) : nullptr;
  if (!ramp) return;
  const std::int64_t before = saved_steps(checkpoint, clock.stage, dynamics->timestep);
  if (before == dynamics->steps) return;
  const deck::Value& stage = setup.deck["stages"].children[clock.stage];
  stage[stage.find("steps") ? "steps" : "duration"].fail(fmt::format(
      "the stage began with {} steps, over which '{}' ramps, so another length would make the "
      "ramp jump. Keep that length and add a stage after it, or start again with --overwrite",
      before, ramp));
}

}  // namespace roil::mdsim
