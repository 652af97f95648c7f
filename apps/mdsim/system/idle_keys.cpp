#include "roil/mdsim/system/idle_keys.hpp"

#include <algorithm>

namespace roil::mdsim {

using deck::Value;

void refuse_idle_keys(const deck::Deck& deck) {
  const Value &keys = deck["system"], &forces = deck["forces"];
  for (const char* name : {"bond", "bending"}) {
    if (const Value* key = forces.find(name); key && !keys.find("chains")) {
      key->fail("applies only to system.chains; a data file's styles go in system.lammps");
    }
  }
  if (const Value* key = forces.find("special_bonds"); key && keys.find("lattice")) {
    key->fail("a lattice has no bonds");
  }
  const Value* types = keys.find("types");
  if (!types || keys.find("lattice")) return;
  for (const Value& type : types->children) {
    if (const Value* fraction = type.find("fraction")) fraction->fail("applies only to a lattice");
  }
}

void withdraw_idle_defaults(deck::Deck& deck, const System& system) {
  const auto withdraw_if = [&](bool is_idle, std::initializer_list<const char*> paths) {
    for (const char* path : paths) {
      if (is_idle) deck.withdraw_default(path);
    }
  };
  const bool has_table = system.has_lennard_jones_table(), is_charged = system.has_charges();
  const StatedForces& stated = system.stated;
  // Pair potentials with no cutoff of their own have taken the default by now.
  const Value* pairs = deck["forces"].find("pair");
  const bool pairs_need_cutoff =
      pairs && std::any_of(pairs->children.begin(), pairs->children.end(), [](const Value& item) {
        return !item.find("cutoff") && item["type"].text != "wca" && !item.find("file");
      });
  withdraw_if(!system.frame.box, {"forces.cutoff", "forces.lj_modifier", "forces.missed_pairs"});
  withdraw_if(!system.frame.box || !is_charged, {"forces.electrostatics"});
  withdraw_if(!pairs_need_cutoff && (system.pairs.table || (!is_charged && !has_table)),
              {"forces.cutoff"});
  const auto& stages = deck["stages"].children;
  const bool has_stage_pairs = std::any_of(stages.begin(), stages.end(),
                                           [](const Value& stage) { return stage.find("pair"); });
  withdraw_if(!has_table && system.pairs.terms.empty() && !has_stage_pairs, {"forces.lj_modifier"});
  const bool has_tail = system.pairs.table ? !system.pairs.table->is_repulsive
                                           : has_table && system.pairs.terms.empty();
  withdraw_if(!has_tail || system.periodic != all_periodic, {"forces.dispersion_correction"});
  withdraw_if(stated.cutoff.has_value(), {"forces.cutoff", "forces.lj_modifier"});
  withdraw_if(!deck["forces"].find("lj_modifier"), {"forces.switch_from"});
  withdraw_if(stated.dispersion_correction.has_value(), {"forces.dispersion_correction"});
  withdraw_if(stated.method.has_value(), {"forces.electrostatics.method"});
  withdraw_if(stated.ewald_tolerance || stated.method == StatedForces::Method::reaction_field,
              {"forces.electrostatics.tolerance"});
  withdraw_if(system.format != FileFormat::amber && system.format != FileFormat::gromacs,
              {"system.constraints"});
  withdraw_if(!system.format, {"output.final"});
}

}  // namespace roil::mdsim
