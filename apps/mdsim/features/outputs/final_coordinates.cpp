#include "roil/mdsim/features/system/start_from.hpp"
#include "roil/mdsim/setup/outputs.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::mdsim {
namespace {

class FinalCoordinates : public driver::Output {
 public:
  FinalCoordinates(FileFormat format, const Setup& setup, md::Engine& engine)
      : format_(format), setup_(setup), engine_(engine) {}

  void open(const std::filesystem::path& folder, std::int64_t /*kept*/) override {
    folder_ = folder;
  }

  std::function<void()> capture(std::int64_t /*step*/, double /*time*/) override {
    const bool lags = has_lagging_velocities(format_);
    std::vector<Vec3d> on_step = lags ? std::vector<Vec3d>{} : engine_.velocities_on_step();
    return [this, lags, on_step = std::move(on_step), snapshot = engine_.capture(lags)] {
      const System& system = setup_.system;
      Frame frame = snapshot();
      if (!lags) frame.velocities = on_step;
      if (!system.has_own_box && format_ != FileFormat::lammps) frame.box.reset();
      // A data file keeps the paths, as image flags.
      if (format_ != FileFormat::lammps) Molecules(system.topology, system.periodic).wrap(frame);
      ReadOptions options = system.options;
      options.periodic = system.periodic;
      write_coordinates(folder_ / final_stem, format_, system.topology, frame, options);
    };
  }

  void sync() override {}
  void finish() override {}

 private:
  FileFormat format_;
  const Setup& setup_;
  md::Engine& engine_;
  std::filesystem::path folder_;
};

}  // namespace

OutputRequest request_final_coordinates(const deck::Value& format, const Setup& setup) {
  const System& system = setup.system;
  const bool needs_data_file =
      !system.topology.connections.empty() || setup.deck.units.is_reduced();
  const auto chosen = format.pick<FileFormat>(
      {{"input",
        system.coordinate_format.value_or(needs_data_file ? FileFormat::lammps : FileFormat::xyz)},
       {"amber", FileFormat::amber},
       {"gromacs", FileFormat::gromacs},
       {"openmm", FileFormat::openmm},
       {"lammps", FileFormat::lammps},
       {"xyz", FileFormat::xyz},
       {"pdb", FileFormat::pdb}});
  if (chosen == FileFormat::lammps && setup.deck.units.name() == "molecular") {
    format.fail("a LAMMPS data file needs 'units: metal', 'real' or 'lj'");
  }
  if (setup.deck.units.is_reduced() && chosen != FileFormat::lammps && chosen != FileFormat::xyz) {
    format.fail("this format has units; under 'units: lj', take 'lammps' or 'xyz'");
  }
  constexpr std::int64_t bytes_per_atom = 100;
  return {{.name = "final",
           .record_bytes = bytes_per_atom * std::ssize(system.topology.atoms),
           .is_replaced = true,
           .files = {std::string(final_stem).append(coordinate_ending(chosen))}},
          [chosen, &setup](const Running& run) {
            return std::make_unique<FinalCoordinates>(chosen, setup, *run.engine);
          }};
}

}  // namespace roil::mdsim
