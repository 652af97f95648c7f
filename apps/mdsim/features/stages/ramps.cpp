// A run may resume with longer stages. A ramp's slope follows from its stage's length, though, so a
// new length for a stage that is under way would make the ramp jump, and is refused.

#include <algorithm>

#include <fmt/core.h>

#include "roil/driver/folder/resuming.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {
namespace {

/// The name of the key that ramps a value over the stage, or null.
const char* find_ramp_key(const md::Stage& stage, const md::Dynamics& dynamics) {
  for (const md::CollectiveRestraint& restraint : stage.collective_restraints) {
    if (restraint.travel != 0) return "final_target";
    if (restraint.start == md::CollectiveRestraint::Start::approaching) return "umbrella";
  }
  const auto ramps = [](const std::optional<md::Thermostat>& thermostat) {
    return thermostat && thermostat->final_temperature.value_or(thermostat->temperature) !=
                             thermostat->temperature;
  };
  if (ramps(dynamics.thermostat) ||
      std::ranges::any_of(dynamics.reservoirs, ramps, &md::Reservoir::thermostat)) {
    return "final_temperature";
  }
  return dynamics.pair_scale[0] != dynamics.pair_scale[1] ? "pair_scale" : nullptr;
}

/// The length of a stage in the deck that the checkpoint was written with.
std::int64_t saved_stage_steps(const Archive& checkpoint, int stage, double timestep) {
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

void refuse_stretched_ramp(Setup& setup, const Archive* resumed) {
  if (!resumed) return;
  const driver::Clock clock = driver::Clock::restore(*resumed);
  if (clock.stage_steps == 0 || clock.stage >= std::ssize(setup.stages)) return;
  const auto* dynamics = std::get_if<md::Dynamics>(&setup.stages[clock.stage].method);
  const char* ramp = dynamics ? find_ramp_key(setup.stages[clock.stage], *dynamics) : nullptr;
  if (!ramp) return;
  const std::int64_t saved_steps = saved_stage_steps(*resumed, clock.stage, dynamics->timestep);
  if (saved_steps == dynamics->steps) return;
  const deck::Value& stage = setup.stage_keys(clock.stage);
  stage[stage.find("steps") ? "steps" : "duration"].fail(fmt::format(
      "the stage began with {} steps, over which '{}' ramps, so another length would make the "
      "ramp jump. Keep that length and add a stage after it, or start again with --overwrite",
      saved_steps, ramp));
}

}  // namespace

Feature ramps_feature() { return {.complete = refuse_stretched_ramp}; }

}  // namespace roil::mdsim
