// libFuzzer's way into each of Roil's parsers: fuzzer --parser=NAME CORPUS. A parser may refuse its
// input with an InputError. Anything else that goes wrong is a fault.

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/sketch.hpp"
#include "roil/io/deck/deck.hpp"
#include "roil/io/formats/amber/amber.hpp"
#include "roil/io/formats/amber/nmr_restraints.hpp"
#include "roil/io/formats/charmm/charmm.hpp"
#include "roil/io/formats/charmm/parameters.hpp"
#include "roil/io/formats/charmm/psf_file.hpp"
#include "roil/io/formats/gpumd/nep.hpp"
#include "roil/io/formats/gromacs/gromacs.hpp"
#include "roil/io/formats/lammps/potentials/potentials.hpp"
#include "roil/io/formats/mesh/parsers.hpp"
#include "roil/io/formats/openmm/openmm.hpp"
#include "roil/io/formats/pdb/pdb.hpp"
#include "roil/io/formats/system_files.hpp"
#include "roil/io/formats/trajectory/reader.hpp"
#include "roil/io/formats/xyz/reader.hpp"
#include "roil/io/output/csv_reader.hpp"
#include "roil/mdsim/import/amber/mdin.hpp"
#include "roil/mdsim/import/gromacs/mdp.hpp"
#include "roil/mdsim/import/lammps/interpreter.hpp"
#include "roil/model/molecules/bias/formula.hpp"
#include "roil/model/molecules/selection/selection.hpp"
#include "support/every_kind_of_key.hpp"
#include "support/input_error.hpp"

namespace roil {
namespace {

/// The same bytes twice.
struct Input {
  std::string text;
  std::filesystem::path file;
};

using Parser = std::function<void(const Input&)>;

/// Each may refuse the input, and the next gets it all the same.
template <class... Actions>
void try_each(Actions... actions) {
  (input_error_of(actions), ...);
}

Topology solution() {
  Sketch sketch;
  sketch.methanol(), sketch.water(), sketch.chain(3);
  sketch.type_names = {"A"};
  sketch.groups["all_of_it"] = {0, 1, 2};
  return sketch;
}

void parse_deck(const Input& input) {
  // The first line serves as an override too.
  deck::Node document = deck::read_document(input.file, {});
  try_each(
      [&] { deck::resolve(document, deck::schema(), "/").to_yaml(); },
      [&] { deck::apply_override(document, input.text.substr(1, input.text.find('\n') - 1)); });
}

void parse_quantity(const Input& input) {
  for (const char* system : {"molecular", "si", "lj"}) {
    try_each([&] { UnitSystem(system).parse(input.text, Quantity::length); },
             [&] { UnitSystem(system).measures(input.text, Quantity::stiffness); });
  }
}

void parse_topology(const Input& input) {
  const ReadOptions options{.units = UnitSystem("real")};
  read_topology(input.file, options);
}

/// Whatever the format, and so through the guess at it.
void parse_coordinates(const Input& input) {
  Topology topology = solution();
  read_coordinates(input.file, topology, {.units = UnitSystem("real")});
}

void parse_eam(const Input& input) {
  try_each([&] { lammps::read_eam({input.file}, {""}); },
           [&] {
             lammps::read_eam({input.file}, {"Cu", "Ni"});
           },
           [&] {
             lammps::read_adp(input.file, {"Cu", "Ni"}, {});
           });
}

/// Goes as far as the deck's text. The path of the topology starts from the repository's root.
Parser importing(mdsim::importer::Job (*read)(const mdsim::importer::Request&),
                 const char* topology) {
  return [=](const Input& input) {
    mdsim::importer::Job job = read({{input.file}, topology});
    job.problems.raise();
    combine_runs(job);
    deck_text(job.deck);
  };
}

const std::map<std::string, Parser> parsers = {
    {"mdp", importing(mdsim::importer::import_mdp_files, "inputs/martini/martini.top")},
    {"mdin", importing(mdsim::importer::import_mdin_files, "tests/data/vacuum.prmtop.gz")},
    {"script", importing(mdsim::importer::import_lammps_script, "")},
    {"disang", [](const Input& input) { amber::read_nmr_restraints(input.file, 100, 1); }},
    {"deck", parse_deck},
    {"units", parse_quantity},
    {"selection", [](const Input& input) { select_atoms(solution(), input.text); }},
    {"prmtop", [](const Input& input) { amber::read_prmtop(input.file); }},
    {"top", [](const Input& input) { gromacs::read_top(input.file, {}); }},
    {"openmm",
     [](const Input& input) {
       try_each([&] { openmm::read_system(input.file); }, [&] { openmm::read_state(input.file); });
     }},
    {"data", parse_topology},
    {"xyz", [](const Input& input) { xyz::read_system(input.file, {}); }},
    {"restart", parse_coordinates},
    {"gro", [](const Input& input) { gromacs::read_gro(input.file); }},
    {"psf",
     [](const Input& input) {
       TextFile file(input.file);
       const charmm::PsfFile psf(file);
     }},
    {"prm", [](const Input& input) { charmm::Parameters().read(input.file); }},
    {"crd", [](const Input& input) { charmm::read_crd(input.file); }},
    {"pdb", [](const Input& input) { pdb::read_pdb(input.file); }},
    {"ndx",
     [](const Input& input) {
       Topology topology = solution();
       read_index_groups(input.file, topology);
     }},
    {"eam", parse_eam},
    {"nep",
     [](const Input& input) {
       gpumd::read_nep(input.file, {"Cu", "H"});
     }},
    {"table",
     [](const Input& input) { lammps::PairTable(input.file, "", UnitSystem("metal")).force(0.3); }},
    {"three-body",
     [](const Input& input) {
       const UnitSystem metal("metal");
       try_each(
           [&] {
             lammps::read_tersoff(input.file, {"Si", "C"}, {metal});
           },
           [&] {
             lammps::read_stillinger_weber(input.file, {"Si", "C"}, {metal});
           });
     }},
    {"mesh",
     [](const Input& input) {
       using namespace mesh_files;
       try_each([&] { parse_binary_stl(input.text); }, [&] { parse_text_stl(input.text); },
                [&] { parse_obj(input.text); }, [&] { parse_ply(input.text); });
     }},
    {"formula",
     [](const Input& input) {
       md::parse_formula(input.text, {{"phi"}, {"d"}});
     }},
    {"trajectory",
     [](const Input& input) {
       read_trajectory({input.file, 12, UnitSystem("molecular")}, [](const TrajectoryFrame&) {});
     }},
    {"csv", [](const Input& input) { read_csv(input.file); }}};

const Parser* chosen = nullptr;

}  // namespace

/// Its parser is gemmi's, which this build leaves out.
CoordinateFile pdb::read_mmcif(const std::filesystem::path& /*path*/) { throw InputError("mmCIF"); }

}  // namespace roil

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  for (const auto& [name, parser] : roil::parsers) {
    if (*argc > 1 && (*argv)[1] == "--parser=" + name) roil::chosen = &parser;
  }
  if (roil::chosen) return 0;
  for (const auto& [name, parser] : roil::parsers) fmt::print("{}\n", name);
  std::exit(*argc > 1 ? 2 : 0);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) < 0) std::abort();
  const roil::Input input{{bytes, bytes + size}, fmt::format("/proc/self/fd/{}", file)};
  roil::input_error_of([&] { (*roil::chosen)(input); });
  return 0;
}
// NOLINTEND(readability-identifier-naming)
