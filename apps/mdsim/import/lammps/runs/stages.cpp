#include "roil/mdsim/import/lammps/runs/stages.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "roil/mdsim/import/lammps/runs/fixes.hpp"
#include "roil/mdsim/import/lammps/runs/potentials.hpp"
#include "roil/mdsim/import/lammps/runs/velocities.hpp"
#include "roil/mdsim/import/lammps/script/system_keys.hpp"

namespace roil::mdsim::importer {
namespace {

struct KnownFix {
  std::string_view styles;
  void (*read)(ScriptRun&, const ScriptObject&);
  bool acts_in_minimization = false;
};

void ignore_fix(ScriptRun& /*run*/, const ScriptObject& /*fix*/) {}
void leave_out_fix(ScriptRun& run, const ScriptObject& fix) { run.state.leave_out(fix.command); }

constexpr KnownFix known_fixes[] = {
    {"nve nve/limit nve/noforce", read_nve},
    {"nvt npt nph nvt/sllod", read_nose_hoover},
    {"langevin temp/csld", read_langevin},
    {"temp/csvr temp/berendsen temp/rescale", read_rescaling},
    {"press/berendsen box/relax", read_box_coupling, true},
    {"deform", read_deform},
    {"heat ehex", read_heat},
    {"momentum", read_momentum},
    {"setforce", read_setforce, true},
    {"move", read_move},
    {"addforce", read_applied_force, true},
    {"gravity", read_applied_force},
    {"efield", read_efield, true},
    {"indent", read_indent, true},
    {"wall/lj93 wall/lj126 wall/lj1043 wall/harmonic", read_wall, true},
    {"spring", read_spring, true},
    {"spring/self", read_spring_self, true},
    {"shake rattle", read_shake, true},
    {"adapt", read_adapt},
    {"ave/chunk", read_chunk_average},
    {"ave/correlate", read_correlation},
    {"ave/time", read_time_average},
    {"enforce2d balance tune/kspace", ignore_fix},
    {"print ave/atom ave/histo ave/histo/weight ave/grid ave/correlate/long vector store/state "
     "store/force property/atom recenter",
     leave_out_fix}};

const KnownFix* find_fix(const ScriptObject& fix) {
  const KnownFix* found = std::ranges::find_if(
      known_fixes, [&](const KnownFix& known) { return is_listed(fix.style, known.styles); });
  return found == std::end(known_fixes) ? nullptr : found;
}

ScriptRun start_run(ScriptState& state, const Command& command, std::int64_t steps) {
  state.require_atoms(command);
  if (steps < 0) command.fail("the number of steps is negative");
  ScriptRun run(state);
  run.name = fmt::format("{}_{}", command[0], state.stage_count + 1);
  run.has_steps = steps > 0;
  run.is_minimization = command[0] == "minimize";
  run.steps = run.is_minimization ? 0 : steps;
  run.stage.place = command.place;
  return run;
}

/// Adds the fixes, the force field and the outputs. Each may fail, and the others are still read.
void complete_run(ScriptRun& run) {
  ScriptState& state = run.state;
  const std::string place = run.stage.place;
  attempt(state, place, [&] { add_system_keys(state, run.shared); });
  if (state.atoms->data && state.atoms->data->counts[lammps::bond_kind] > 0) {
    run.shared.set("system.constraints", "none", place);
  }
  if (state.deformation && run.has_steps) run.stage.children.push_back(*state.deformation);
  bool has_all_fixes = true;
  for (const ScriptObject& fix : state.fixes) {
    const KnownFix& known = *find_fix(fix);
    if (run.is_minimization && !known.acts_in_minimization) continue;
    has_all_fixes &= attempt(state, fix.command.place, [&] {
      if (has_any(run.atoms_of(fix))) known.read(run, fix);
    });
  }
  attempt(state, place, [&] { add_force_field(run); });
  if (has_all_fixes && attempt(state, place, [&] { add_motion(run); }) && !run.is_minimization) {
    attempt(state, place, [&] { add_thermostats(run); });
  }
  attempt(state, place, [&] { add_log_and_trajectory(run); });

  if (run.has_steps) {
    finish_motion(run);
    state.deformation.reset();
    state.has_run = true;
    state.has_run_dynamics |= !run.is_minimization;
    ++state.stage_count;
    state.low = run.low, state.high = run.high, state.tilt = run.tilt;
    for (int axis = 0; axis < 3; ++axis) {
      if (is_shrink_wrapped(state, axis)) state.low[axis] = state.high[axis] = NAN;
    }
  }
  // Of several runs with no steps, the last has the atoms that the deck builds.
  std::erase_if(state.job.runs, [](const ImportedRun& earlier) { return !earlier.has_steps; });
  state.job.runs.push_back(run);
}

}  // namespace

void check_fix_style(const ScriptObject& fix) {
  if (find_fix(fix)) return;
  std::vector<std::string> names;
  for (const KnownFix& known : known_fixes) {
    for (const std::string& name : listed_words(known.styles)) names.push_back(name);
  }
  fix.command.fail_for_word(fix.style, "style", names);
}

void add_run(ScriptState& state, const Command& command) {
  Command own = command;
  const auto every = std::ranges::find(own.words, "every");
  for (auto word = every + std::min<std::ptrdiff_t>(2, own.words.end() - every);
       word != own.words.end(); ++word) {
    if (*word == "NULL" || word->starts_with("print ") || word->starts_with("write_")) continue;
    command.fail("Roil can't execute commands during a run");
  }
  own.words.erase(every, own.words.end());
  const auto keywords = own.keywords(2, "upto:0 start:1 stop:1 pre:1 post:1");
  ScriptClock& clock = state.clock;
  if (std::isnan(clock.step) &&
      (keywords.contains("upto") || keywords.contains("start") || keywords.contains("stop"))) {
    command.fail("the step is not known after 'minimize'; add a 'reset_timestep'");
  }
  ScriptRun run =
      start_run(state, command,
                command.integer(1) - (keywords.contains("upto") ? std::llround(clock.step) : 0));
  // After a minimisation the step is not known. Formulas that count from the run's start still are.
  const double first_step = clock.step, steps = static_cast<double>(run.steps);
  clock.is_step_known = !std::isnan(first_step);
  clock.run_start = clock.step = clock.is_step_known ? first_step : 0;
  clock.ramp_start = keywords.contains("start") ? own.number(keywords.at("start")) : clock.step;
  clock.ramp_stop =
      keywords.contains("stop") ? own.number(keywords.at("stop")) : clock.step + steps;
  run.stage.set("steps", std::to_string(run.steps));
  run.stage.set("timestep", state.show(clock.timestep, "T"));
  if (run.has_steps) run.shared.set("kinetic_energy", "full-step", command.place);
  complete_run(run);
  clock = {first_step + steps, clock.time + run.duration(), clock.timestep};
}

void add_minimization(ScriptState& state, const Command& command) {
  // A step of FIRE is one evaluation of the forces, and a line search takes a few.
  const std::int64_t steps =
      std::min(command.integer(4), 10 * std::min<std::int64_t>(command.integer(3), 1'000'000'000));
  ScriptRun run = start_run(state, command, steps);
  Entry& keys = run.stage.at("minimize", command.place);
  keys.note(
      "FIRE replaces min_style. It ends by the largest force, not by etol or the forces' norm.");
  // A tighter goal is below the rounding of mixed precision, so Roil measures its own.
  constexpr double least_goal = 1e-3;
  if (command.number(2) >= least_goal) keys.set("max_force", state.show(command.number(2), "E/L"));
  keys.set("max_steps", std::to_string(steps));
  ScriptClock& clock = state.clock;
  clock.run_start = clock.ramp_start = clock.ramp_stop = clock.step;
  complete_run(run);
  if (steps > 0) clock = {NAN, NAN, clock.timestep};
}

}  // namespace roil::mdsim::importer
