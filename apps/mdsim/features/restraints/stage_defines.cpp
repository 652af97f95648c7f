// A stage's `defines`: the restraints that a GROMACS topology has under further defines.

#include <algorithm>
#include <map>
#include <numbers>

#include "roil/io/formats/gromacs/model_text.hpp"
#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/setup.hpp"
#include "roil/mdsim/setup/values.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key stage_defines_key() {
  return list_of(text("defines", "NAME or NAME=VALUE, for this stage's restraints from a .top")
                     .about("The stage has the position and dihedral restraints that the topology "
                            "has with these after `system.defines`. They may change nothing else."))
      .or_single()
      .or_empty()
      .optional();
}

struct DefinedRestraints {
  std::vector<PositionRestraint> positions;
  std::vector<DihedralRestraint> dihedrals;
};

/// Reads the topology once for each distinct list of defines.
class StageDefines {
 public:
  explicit StageDefines(Setup& setup)
      : setup_(setup),
        path_(setup.deck["system"]["topology"].text),
        model_(gromacs::text_without_restraints(path_, setup.files.options)) {}

  const DefinedRestraints& restraints_under(const std::vector<std::string>& defines) {
    const auto [entry, is_new] = known_.try_emplace(defines);
    if (is_new) entry->second = read(defines);
    return entry->second;
  }

 private:
  DefinedRestraints read(const std::vector<std::string>& defines) {
    ReadOptions options = setup_.files.options;
    options.defines.insert(options.defines.end(), defines.begin(), defines.end());
    if (gromacs::text_without_restraints(path_, options) != model_) {
      throw InputError(
          "these change more than the topology's restraints; all stages share the rest, so such a "
          "define belongs in system.defines");
    }
    TopologyFile file = read_topology(path_, options);
    for (const std::filesystem::path& path : file.included) {
      if (std::ranges::count(setup_.files.included, path) == 0)
        setup_.files.included.push_back(path);
    }

    const auto per_copy = static_cast<int>(file.topology.atoms.size()),
               atom_count = static_cast<int>(setup_.system.topology.atoms.size());
    DefinedRestraints found{std::move(file.restraints)};
    for (PositionRestraint& restraint : found.positions) restraint.replicate(per_copy, atom_count);
    for (int offset = 0; offset < atom_count; offset += per_copy) {
      for (DihedralRestraint restraint : file.topology.bonded.of<DihedralRestraint>()) {
        for (int& atom : restraint.atoms) atom += offset;
        if (restraint.k != 0) found.dihedrals.push_back(restraint);
      }
    }
    return found;
  }

  Setup& setup_;
  std::filesystem::path path_;
  std::string model_;
  std::map<std::vector<std::string>, DefinedRestraints> known_;
};

void add_defined_restraints(const DefinedRestraints& defined, const Value& keys, md::Stage& stage) {
  if (const double factor = find_number(keys, "topology_restraints").value_or(1); factor > 0) {
    auto next = stage.restraints.begin();
    for (const PositionRestraint& restraint : defined.positions)
      next = stage.restraints.insert(next, restraint.scaled_by(factor)) + 1;
  }
  // These take the place of those that the system was read with.
  stage.dihedral_restraint_factor = 0;
  const double factor = find_number(keys, "dihedral_restraints").value_or(1);
  if (factor == 0) return;
  for (const auto& [atoms, k, angle, half_width] : defined.dihedrals) {
    // No angle is further than pi from the middle, so the parabola never ends.
    const double end = half_width + std::numbers::pi;
    stage.internal_restraints.push_back(
        {{atoms.begin(), atoms.end()},
         {angle - end, angle - half_width, angle + half_width, angle + end},
         {factor * k, factor * k}});
  }
}

void apply_stage_defines(Setup& setup, const Archive* /*resumed*/) {
  std::optional<StageDefines> topology;
  for (std::size_t index = 0; index < setup.stages.size(); ++index) {
    const Value& keys = setup.stage_keys(index);
    const Value* defines = keys.find("defines");
    if (!defines) continue;
    if (setup.files.format != FileFormat::gromacs) defines->fail("needs a GROMACS topology");
    defines->blame([&] {
      if (!topology) topology.emplace(setup);
      add_defined_restraints(topology->restraints_under(read_texts(defines)), keys,
                             setup.stages[index]);
    });
  }
}

}  // namespace

Feature stage_defines_feature() {
  return {.keys = {.stage = {stage_defines_key()}}, .complete = apply_stage_defines};
}

}  // namespace roil::mdsim
