// The stages: their lengths, and the spectral solver's steps within each.

#include <fmt/core.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/fluidsim/features/features.hpp"

namespace roil::fluidsim {
namespace {

deck::Key cfl_key() {
  return number_key("cfl", "the cells that a spectral step may cross")
      .about(
          "A step is at most this over the largest sum of |u|/Δ along the axes; inertial "
          "and internal waves count too. Steps that their error limits scale with it as "
          "well, up to 1.35 for `rk4` and 0.83 for `rk3`. By default it is 0.5.")
      .positive()
      .optional();
}

deck::Key fixed_step_key() {
  return deck::quantity("timestep", Quantity::time, "a fixed spectral step")
      .about("In place of `cfl`. The lattice keeps the one step that `solver` sets.")
      .positive()
      .optional();
}

Stage read_stage(const deck::Value& keys) {
  Stage stage;
  if (const deck::Value* duration = keys.find("duration")) {
    stage.length.time = duration->number;
  } else {
    stage.length.steps = keys["steps"].integer;
  }
  if (const deck::Value* timestep = keys.find("timestep")) stage.timestep = timestep->number;
  if (const deck::Value* cfl = keys.find("cfl")) stage.cfl = cfl->number;
  return stage;
}

driver::StagePlan plan_lattice_stage(Setup& setup, const deck::Value& keys) {
  driver::StagePlan plan = driver::timed_plan(keys, setup.timestep);
  plan.derives_timestep = setup.timestep_key->name != "timestep";
  if (keys.find("timestep") && keys.find("steps") && !setup.checkpoint) {
    keys["timestep"].fail(
        "the lattice keeps one time step, so these steps would take another time; move this "
        "key to 'solver.timestep'");
  }
  for (const char* name : {"cfl", "timestep"}) {
    if (!keys.find(name)) continue;
    setup.warnings.push_back(keys[name].located(
        fmt::format("has no effect: the lattice keeps one time step, which follows from '{}'",
                    setup.timestep_key->path)));
  }
  return plan;
}

driver::StagePlan plan_spectral_stage(const deck::Value& keys) {
  const deck::Value *timestep = keys.find("timestep"), *cfl = keys.find("cfl");
  if (timestep && cfl) cfl->fail("give this or a 'timestep', not both");
  // A stage with a duration shortens its steps to land on the times of outputs.
  return driver::timed_plan(keys, timestep && keys.find("steps") ? timestep->number : 0);
}

void read_stages(Setup& setup) {
  for (const deck::Value& keys : driver::stages_of(setup.deck))
    setup.stages.push_back(read_stage(keys));
}

void plan_stages(Setup& setup) {
  for (const deck::Value& keys : setup.deck["stages"].children)
    setup.plans.push_back(setup.spectral ? plan_spectral_stage(keys)
                                         : plan_lattice_stage(setup, keys));
}

void describe_stages(const deck::Node& deck, driver::Methods& methods) {
  for (const deck::Node& stage : deck["stages"].children) {
    methods.say(driver::Methods::opening_for(stage) +
                (stage["until_steady"] ? ", or until steady." : "."));
  }
}

}  // namespace

Feature stages_feature() {
  return {.keys = {.stage = {cfl_key(), fixed_step_key()}},
          .read = read_stages,
          .complete = plan_stages,
          .describe_methods = describe_stages};
}

}  // namespace roil::fluidsim
