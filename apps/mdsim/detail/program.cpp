#include "roil/driver/detail/program.hpp"

#include "embedded/molecules_scene.hpp"
#include "roil/io/detail/trajectory/writer.hpp"
#include "roil/mdsim/detail/energy.hpp"
#include "roil/mdsim/detail/exchange.hpp"
#include "roil/mdsim/detail/keys.hpp"
#include "roil/mdsim/detail/methods.hpp"
#include "roil/mdsim/detail/outputs.hpp"
#include "roil/mdsim/detail/simulation.hpp"
#include "roil/mdsim/mdsim.hpp"

namespace roil::mdsim {
namespace {

std::unique_ptr<driver::Simulation> load_simulation(deck::Deck& deck,
                                                    const driver::Options& options) {
  Setup setup(deck, options, Setup::Purpose::dynamics);
  return deck.root.find("exchange") ? make_exchange(setup) : make_simulation(std::move(setup));
}

std::vector<std::filesystem::path> output_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files = trajectory_files(folder);
  for (const char* name : analysis_files) files.push_back(folder / name);
  files.push_back((folder / written_atoms_stem) += coordinate_ending(FileFormat::pdb));
  for (const FileFormat format :
       {FileFormat::amber, FileFormat::gromacs, FileFormat::openmm, FileFormat::lammps,
        FileFormat::xyz, FileFormat::pdb, FileFormat::mmcif}) {
    files.push_back((folder / final_stem) += coordinate_ending(format));
  }
  for (int rung = 0; is_directory(folder / rung_name(rung)); ++rung) {
    for (const auto& file : output_files(folder / rung_name(rung))) files.push_back(file);
  }
  return files;
}

driver::Program program() {
  return {.name = "mdsim",
          .description = "Molecular dynamics on GPUs and CPUs",
          .precisions = {"mixed", "double"},
          .schema = deck_keys(),
          .load = load_simulation,
          .output_files = output_files,
          .commands = {energy_command()},
          .scene = embedded::molecules_scene,
          .describe_methods = describe_methods,
          .profiles = {{"rdf", "distance", "g_", "stage"},
                       {"msd", "lag", "msd", "stage", true},
                       {"gyration", "time", "radius_of_gyration", "stage"}}};
}

}  // namespace

int run(int argc, const char* const* argv) { return driver::run_program(program(), argc, argv); }

}  // namespace roil::mdsim
