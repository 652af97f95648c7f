#include "roil/mdsim/simulation/rerun.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "roil/driver/cluster/device_choice.hpp"
#include "roil/driver/folder/folder.hpp"
#include "roil/driver/time/clock.hpp"
#include "roil/io/formats/trajectory/reader.hpp"
#include "roil/io/output/files/written_files.hpp"
#include "roil/md/forces/alchemy/state_energies.hpp"
#include "roil/md/state/cell.hpp"
#include "roil/mdsim/features/bias/variables.hpp"
#include "roil/mdsim/features/plumed/plumed.hpp"
#include "roil/mdsim/simulation/forces_file.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"
#include "roil/model/molecules/molecules.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim {
namespace {

/// The stage that `--stage` names, or else the last. It is 0 for a deck with none.
int choose_rerun_stage(const Setup& setup, const std::string& name) {
  std::vector<std::string> names;
  for (const deck::Value& stage : setup.deck["stages"].children)
    names.push_back(stage["name"].text);
  if (name.empty()) return std::max(static_cast<int>(names.size()) - 1, 0);
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    throw InputError(
        fmt::format("--stage: there is no stage '{}'{}", name, suggestion(name, names)));
  return static_cast<int>(found - names.begin());
}

/// The stage's energies, without what moves the box or softens a minimisation's pairs.
md::Stage stage_for_frames(const Setup& setup, int index) {
  md::Stage stage{md::Minimization{}};
  if (setup.stages.empty()) {
    add_variables(setup, stage);
  } else {
    stage = setup.stages[index];
  }
  stage.deformation.reset();
  stage.profiles.clear();
  stage.green_kubo.reset();
  // With a real time step, the constraints of a frame with clashes would fail.
  md::Dynamics still{.timestep = 1e-12};
  if (const auto* dynamics = std::get_if<md::Dynamics>(&stage.method)) {
    still = {.timestep = still.timestep,
             .steps = dynamics->steps,
             .pair_scale = dynamics->pair_scale,
             .moving = dynamics->moving,
             .reservoirs = dynamics->reservoirs};
  }
  stage.method = still;
  return stage;
}

/// Takes a Context from frame to frame.
class FrameEvaluator {
 public:
  FrameEvaluator(const Setup& setup, int stage, Device& device)
      : setup_(setup),
        index_(stage),
        stage_(stage_for_frames(setup, stage)),
        molecules_(setup.system.topology, setup.system.periodic),
        last_(setup.system.frame),
        context_(setup.make_context(device)) {
    for (int index = 0; index <= stage && index < std::ssize(setup.stages); ++index) {
      const auto* dynamics = std::get_if<md::Dynamics>(&setup.stages[index].method);
      if (dynamics && index == stage) timestep_ = dynamics->timestep;
      if (dynamics && index < stage)
        start_time_ += static_cast<double>(dynamics->steps) * dynamics->timestep;
    }
  }

  md::Context& context() { return *context_; }

  /// A moving restraint is where it is at the frame's time. A bias takes each frame as one step.
  Sample evaluate(TrajectoryFrame read) {
    const bool is_first = !std::exchange(has_begun_, true);
    follow(std::move(read.frame));
    if (is_first) {
      set_frame();
      context_->begin(stage_, index_);
      // The stage's start has been evaluated, but is no step. A checkpoint leaves it out.
      Archive start;
      context_->save(start);
      context_->rewind(start);
    }
    const double steps = std::rint((read.time.value_or(0) - start_time_) / timestep_);
    const std::int64_t step = steps > 0 && steps < 1e15 ? static_cast<std::int64_t>(steps) : 0;
    context_->skip_to(is_first ? step : std::max(step, context_->step() + 1), !is_first);
    set_frame();
    Sample sample{.seen = context_->observe(), .stage = index_};
    sample.edges = md::heights_of(sample.seen.box);
    return sample;
  }

  /// Lets the biases have the last frame too.
  void finish() { context_->skip_to(context_->step() + 1, true); }

 private:
  /// Undoes the wrapping of the frames, so that restraints and groups keep their images.
  void follow(Frame frame) {
    const PreparedSystem& system = setup_.system;
    if (!system.is_periodic()) {
      last_.positions = std::move(frame.positions);
      return;
    }
    if (!frame.box) throw InputError("has no box, but the system is periodic");
    if (!(frame.box->volume() > 0)) throw InputError("its box has no volume");
    const Box box = *(frame.box = frame.box->reduced(system.periodic));
    for (std::size_t atom = 0; atom < frame.positions.size(); ++atom) {
      Vec3d jump =
          last_.box->fractional(last_.positions[atom]) - box.fractional(frame.positions[atom]);
      for (int axis = 0; axis < 3; ++axis)
        jump[axis] = system.periodic[axis] ? std::rint(jump[axis]) : 0;
      frame.positions[atom] += box.cartesian(jump);
    }
    molecules_.make_whole(frame);
    last_ = std::move(frame);
  }

  void set_frame() {
    if (setup_.system.is_periodic() && last_.box != context_->box()) context_->set_box(*last_.box);
    context_->set_positions(last_.positions);
  }

  const Setup& setup_;
  int index_;
  md::Stage stage_;
  Molecules molecules_;
  Frame last_;
  std::unique_ptr<md::Context> context_;
  /// Those of the deck's stage.
  double start_time_ = 0, timestep_ = 1;
  bool has_begun_ = false;
};

/// Frames have no velocities here, and the box that a strain began with is unknown.
bool is_unknown_for_frames(const Column& column) {
  const std::string& name = column.name;
  return name == "temperature" || name == "kinetic_energy" || name == "total_energy" ||
         name == "pressure" || name.starts_with("stress_") || name.ends_with(".temperature") ||
         name == "strain" || name.starts_with("strain_");
}

std::filesystem::path choose_rerun_folder(const driver::Options& options) {
  std::filesystem::path folder = driver::output_path(options);
  if (options.out.empty()) folder.replace_extension(".rerun");
  const std::filesystem::path log = folder / driver::file_names::log;
  const auto refuse = [&](const char* cause) {
    throw InputError(fmt::format("{}: {} name another folder with --out", folder.string(), cause));
  };
  if (exists(folder) && !is_directory(folder)) refuse("is a file;");
  if (exists(folder / driver::file_names::deck)) refuse("holds a run, whose log would be lost;");
  if (!exists(log)) return folder;
  if (WrittenFiles(folder).origin(driver::file_names::log) != Origin::roil)
    refuse("holds a log.csv that is not as Roil wrote it;");
  if (!options.overwrite) refuse("holds a log already; replace it with --overwrite, or");
  return folder;
}

Report run_rerun(const Features& features, deck::Deck& deck, const driver::Options& options,
                 driver::Console& console) {
  const std::string& forces_path = options.extra.at("--forces");
  refuse_to_overwrite_other_file(forces_path);
  const std::filesystem::path folder = choose_rerun_folder(options);
  const Setup setup = make_setup(deck, features, options, Setup::Purpose::dynamics);
  const int stage = choose_rerun_stage(setup, options.extra.at("--stage"));
  const std::string stage_name =
      setup.stages.empty() ? "rerun" : setup.stage_keys(stage)["name"].text;
  const TrajectoryInput input{options.extra.at("TRAJECTORY"), setup.system.topology.atoms.size(),
                              deck.units};
  // A damaged file is refused before anything is written.
  read_trajectory(input, [](const TrajectoryFrame&) {});

  const LogLayout layout(setup);
  const std::vector<Column> all_columns = layout.columns();
  std::vector<Column> columns = all_columns;
  std::erase_if(columns, is_unknown_for_frames);
  const auto& alchemy = setup.system.forces.alchemy;
  for (std::size_t state = 0; alchemy && state < alchemy->states.size(); ++state)
    columns.push_back(
        {fmt::format("state_{}", state), std::string(deck.units.unit(Quantity::energy))});
  Device device = open_device(options, console);
  FrameEvaluator evaluator(setup, stage, device);
  set_plumed_folder(setup, folder);
  CsvLog log(folder / driver::file_names::log, deck.units.unit(Quantity::time), columns, 0);

  std::int64_t frames = 0;
  read_trajectory(input, [&](TrajectoryFrame read) {
    const std::int64_t step = read.step.value_or(frames);
    const double time = read.time.value_or(0) * deck.units.scale(Quantity::time);
    const std::vector<double> all = layout.row(evaluator.evaluate(std::move(read)));
    std::vector<double> row;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (!is_unknown_for_frames(all_columns[k])) row.push_back(all[k]);
    }
    const md::StateEnergies states =
        alchemy ? evaluator.context().state_energies() : md::StateEnergies{};
    for (const double difference : states.differences)
      row.push_back((states.potential + difference) * deck.units.scale(Quantity::energy));
    log.append(step, driver::round_for_output(time), stage_name, row);
    if (!forces_path.empty()) {
      write_forces(forces_path, evaluator.context().forces(), deck.units.scale(Quantity::force),
                   frames == 0 ? std::ios::trunc : std::ios::app);
    }
    ++frames;
  });
  evaluator.finish();
  log.sync();

  Report report;
  report["frames"] = frames;
  report["stage"] = stage_name;
  report["log"] = (folder / driver::file_names::log).string();
  return report;
}

}  // namespace

driver::Command rerun_command(const Features& features) {
  return {"rerun",
          "Write the log of energies, variables and biases for the frames of a trajectory",
          {{"TRAJECTORY", "", "A trajectory of all atoms, in any format that mdsim writes"},
           {"--stage", "NAME", "The stage whose restraints and bias act; by default the last"},
           {"--forces", "FILE", "Write one 'fx fy fz' row for each atom of each frame"}},
          [&features](deck::Deck& deck, const driver::Options& options, driver::Console& console) {
            return run_rerun(features, deck, options, console);
          }};
}

}  // namespace roil::mdsim
