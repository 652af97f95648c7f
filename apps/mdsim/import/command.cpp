// `mdsim import`: has one engine's importer draft a deck, and prints it if it passes `check`.

#include "roil/mdsim/import/command.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/driver/time/even_spacing.hpp"
#include "roil/io/text/records.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/import/amber/mdin.hpp"
#include "roil/mdsim/import/gromacs/mdp.hpp"
#include "roil/mdsim/import/lammps/interpreter.hpp"
#include "roil/mdsim/simulation/simulation.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/constraints/networks.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/spelling.hpp"

namespace roil::mdsim {
namespace {

struct ImportedEngine {
  std::string_view files;
  importer::Job (*read)(const importer::Request&);
};

constexpr ImportedEngine gromacs_engine{"a GROMACS .mdp file", importer::import_mdp_files},
    amber_engine{"an Amber mdin file", importer::import_mdin_files},
    lammps_engine{"a LAMMPS script", importer::import_lammps_script};

/// An mdin has a &cntrl namelist, and an .mdp starts with `name = value`.
const ImportedEngine& recognise_engine(const std::string& path) {
  TextFile file(path);
  std::optional<bool> starts_with_assignment;
  while (const auto line = file.next_line()) {
    const std::string text = lower_case(trim(line->text));
    if (text.starts_with("&cntrl") || text.starts_with("$cntrl")) return amber_engine;
    if (starts_with_assignment || text.empty() || text[0] == ';' || text[0] == '#') continue;
    const std::size_t equals = text.find('=');
    starts_with_assignment =
        equals != std::string::npos && split_words(text.substr(0, equals)).size() == 1;
  }
  if (!starts_with_assignment) throw InputError(path + ": the file has no settings");
  return path.ends_with(".mdp") || *starts_with_assignment ? gromacs_engine : lammps_engine;
}

importer::Request read_request(const driver::Options& options) {
  const auto single = [&](const std::string& name) {
    const std::vector<std::string>& values = options.repeated.at(name);
    if (values.size() > 1) throw InputError(name + " is given twice");
    return values.empty() ? std::string() : values[0];
  };
  importer::Request request{options.repeated.at("FILE"), single("--topology"),
                            single("--coordinates"), single("--index")};
  request.reference = single("--reference");
  for (const std::string& assignment : options.repeated.at("--var")) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw InputError(fmt::format("--var {}: expected NAME=VALUE", assignment));
    }
    request.variables[assignment.substr(0, equals)] = assignment.substr(equals + 1);
  }
  return request;
}

const ImportedEngine& choose_engine(const importer::Request& request) {
  const std::string& first = request.files.front();
  const ImportedEngine& engine = recognise_engine(first);
  for (const std::string& file : request.files) {
    const ImportedEngine& other = recognise_engine(file);
    if (&other == &engine) continue;
    throw InputError(
        fmt::format("{} reads as {}, but {} as {}", first, engine.files, file, other.files));
  }
  const auto refuse_if = [&](bool is_wrong, std::string_view cause) {
    if (is_wrong) throw InputError(fmt::format("{} reads as {}, {}", first, engine.files, cause));
  };
  const bool is_script = &engine == &lammps_engine;
  refuse_if(is_script && !(request.topology + request.coordinates).empty(),
            "which names its own data file; leave out --topology and --coordinates");
  refuse_if(!is_script && (request.topology.empty() || request.coordinates.empty()),
            "which needs --topology and --coordinates");
  refuse_if(is_script && !request.reference.empty(), "which has no use for --reference");
  refuse_if(!is_script && !request.variables.empty(), "which has no variables for --var");
  refuse_if(&engine != &gromacs_engine && !request.index.empty(), "which has no use for --index");
  return engine;
}

/// A script lists the bonds to constrain, while a deck names a kind. Both must come to the same.
void require_same_constraints(const importer::Job& job, const Setup& setup) {
  const Topology& topology = setup.system.topology;
  std::set<AtomPair> pairs;
  for (const FixedDistance& fixed : constrained_distances(topology))
    pairs.insert(ordered(fixed.atoms[0], fixed.atoms[1]));
  auto atoms_per_copy = static_cast<int>(topology.atoms.size());
  for (const deck::Value& copies : setup.deck["system"]["replicate"].children) {
    atoms_per_copy /= static_cast<int>(copies.integer);
  }
  std::erase_if(pairs, [&](AtomPair pair) { return pair[0] >= atoms_per_copy; });
  std::vector<AtomPair> different;
  std::ranges::set_symmetric_difference(pairs, *job.constrained_pairs,
                                        std::back_inserter(different));
  if (different.empty()) return;
  throw InputError(fmt::format(
      "{}: Roil constrains whole waters, and all bonds to hydrogen or none, but this {} the "
      "distance from {} to {}",
      job.deck.find("system.constraints")->place,
      pairs.contains(different[0]) ? "leaves free" : "also fixes",
      describe_atom(topology, different[0][0]), describe_atom(topology, different[0][1])));
}

/// Does what `check` does. Its messages name the lines of the imported files.
void check_deck(const importer::Job& job, const Features& features, const driver::Options& options,
                driver::Console& console) {
  deck::Node document = importer::deck_document(job.deck);
  if (!document.find("seed")) deck::apply_override(document, "seed=1");
  const deck::Key schema = deck_schema(features);
  deck::Deck deck = deck::resolve(document, schema, {});
  Setup setup =
      make_setup(deck, features, options,
                 document.find("stages") ? Setup::Purpose::dynamics : Setup::Purpose::single_point);
  if (!document.find("stages")) return;
  if (job.constrained_pairs) require_same_constraints(job, setup);
  const MolecularSimulation simulation(std::move(setup));
  driver::require_even_spacing(simulation, deck.units, nullptr);
  for (const std::string& warning : simulation.warnings()) console.warn(warning);
}

std::string run_import(const Features& features, const driver::Options& options,
                       driver::Console& console) {
  const importer::Request request = read_request(options);
  importer::Job job = choose_engine(request).read(request);
  job.problems.raise();
  importer::combine_runs(job);
  job.problems.raise();
  if (!request.reference.empty())
    job.deck.set("system.reference", importer::yaml_text(request.reference), "--reference");
  job.deck.place = request.files.front();
  check_deck(job, features, options, console);
  importer::Entry heading;
  heading.note(fmt::format("Imported from {}.", fmt::join(request.files, ", ")));
  job.deck.comment.insert(0, heading.comment);
  return importer::deck_text(job.deck);
}

}  // namespace

driver::Converter import_command(const Features& features) {
  return {"import",
          "Print a deck for GROMACS .mdp files, Amber mdin files or a LAMMPS script",
          {{"FILE", "", "The files of settings, in the order of their runs"},
           {"--topology", "FILE", "The .top or the prmtop"},
           {"--coordinates", "FILE", "The coordinates that the first run starts from"},
           {"--reference", "FILE", "What restraints hold, as grompp's -r and sander's -ref"},
           {"--index", "FILE", "A GROMACS .ndx file"},
           {"--var", "NAME=VALUE", "As LAMMPS's -var; may be repeated"}},
          [&features](const driver::Options& options, driver::Console& console) {
            return run_import(features, options, console);
          }};
}

}  // namespace roil::mdsim
