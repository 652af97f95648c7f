// `restraints`, `topology_restraints` and `dihedral_restraints`: position restraints from
// the deck, and the restraints of a GROMACS topology.

#include <utility>

#include "roil/mdsim/features/features.hpp"
#include "roil/mdsim/setup/values.hpp"
#include "roil/mdsim/setup/warnings.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key restraints_key() {
  return list_of(
      record("restraints", "springs that hold atoms in place",
             {text("select", "the atoms to hold"),
              quantity("k", Quantity::stiffness, "k in k/2 r^2, for each atom")
                  .about("Amber's `restraint_wt` is k/2.")
                  .at_least(0),
              choice("reference", {"stage-start", "input"}, "the positions to hold")
                  .about("They follow the box.")
                  .by_default("stage-start")
                  .not_with("center"),
              axes_key("the directions in which they are held"),
              length_key("radius", "that of a flat bottom, within which there is no force")
                  .about("Three `axes` make a sphere, two a cylinder, and one a layer.")
                  .optional(),
              choice("keep", {"inside", "outside"}, "the side of `radius` that is free")
                  .by_default("inside")
                  .only_with("radius"),
              list_of(quantity("center", Quantity::length,
                               "one point for all atoms, in place of `reference`")
                          .about("It follows the box."))
                  .of_length(3)
                  .optional()}));
}

Key topology_restraints_key() {
  return quantity("topology_restraints", Quantity::number,
                  "a factor on the topology's position restraints")
      .about(
          "Those of a `.top` act only in the stages that have this key or `defines`, about the "
          "input "
          "coordinates. `1` gives the file's force constants.")
      .at_least(0);
}

Key dihedral_restraints_key() {
  return quantity("dihedral_restraints", Quantity::number,
                  "a factor on the topology's dihedral restraints")
      .about(
          "Those of a `.top` act in every stage, by default with the file's force constants. `0` "
          "turns them off.")
      .at_least(0);
}

bool has_dihedral_restraints(const Setup& setup) {
  return !setup.system.topology.bonded.of<DihedralRestraint>().empty();
}

void scale_topology_restraints(const Value& stage, const Setup& setup, md::Stage& settings) {
  const PreparedSystem& system = setup.system;
  if (const Value* factor = stage.find("topology_restraints"); factor && factor->number > 0) {
    if (system.restraints.empty()) {
      factor->fail("the topology has no position restraints; does system.defines lack POSRES?");
    }
    for (const PositionRestraint& stated : system.restraints)
      settings.restraints.push_back(stated.scaled_by(factor->number));
  }
  if (const Value* factor = stage.find("dihedral_restraints")) {
    if (factor->number > 0 && !has_dihedral_restraints(setup)) {
      factor->fail("the topology has no dihedral restraints; does system.defines lack DIHRES?");
    }
    settings.dihedral_restraint_factor = factor->number;
  }
}

md::Restraint read_position_restraint(const Value& keys, const Topology& topology) {
  using Reference = md::Restraint::Reference;
  const auto [x, y, z] = read_axes(keys);
  md::Restraint restraint{read_selection(keys["select"], topology), keys["k"].number,
                          keys.find("center") || keys["reference"].text == "input"
                              ? Reference::input
                              : Reference::stage_start,
                          Vec3<bool>{x, y, z}.as<double>()};
  if (const Value* radius = keys.find("radius"))
    restraint.radius = keys["keep"].text == "inside" ? radius->number : -radius->number;
  if (const Value* center = keys.find("center")) {
    restraint.points.assign(restraint.atoms.size(), {center->item(0).number, center->item(1).number,
                                                     center->item(2).number});
  }
  return restraint;
}

void read_restraints(const Value& stage, const Setup& setup, md::Stage& settings) {
  // With `defines`, the stage has restraints of its own; see restraints/stage_defines.cpp.
  if (!stage.find("defines")) scale_topology_restraints(stage, setup, settings);
  const Value* list = stage.find("restraints");
  if (!list) return;
  for (const Value& keys : list->children)
    settings.restraints.push_back(read_position_restraint(keys, setup.system.topology));
}

void warn_of_unused_restraints(const Setup& setup, Warnings& warnings) {
  if (setup.stages.empty() || setup.system.restraints.empty() ||
      any_stage_has(setup.deck, "topology_restraints") || any_stage_has(setup.deck, "defines")) {
    return;
  }
  warnings.add(
      setup.system.topology_source,
      "its position restraints act in no stage; 'topology_restraints: 1' turns them on in one");
}

/// A stage that lets go of the topology's position restraints is likely meant to be free.
void warn_of_lingering_restraints(const Setup& setup, Warnings& warnings) {
  if (!has_dihedral_restraints(setup) || !any_stage_has(setup.deck, "topology_restraints")) return;
  for (const Value& stage : setup.deck["stages"].children) {
    if (stage.find("topology_restraints") || stage.find("dihedral_restraints") ||
        stage.find("defines"))
      continue;
    warnings.add(stage,
                 "the topology's dihedral restraints act here too; 'dihedral_restraints: 0' turns "
                 "them off, and 1 keeps them");
  }
}

void warn_of_restraints(const Setup& setup, Warnings& warnings) {
  warn_of_unused_restraints(setup, warnings);
  warn_of_lingering_restraints(setup, warnings);
}

/// One clause covers the collective restraints too.
void describe_restraints(const Node& stage, driver::Methods& /*methods*/, std::string& sentence) {
  if (stage["minimize"]) return;
  const auto is_on = [&](const char* factor) { return stage[factor] && stage[factor].text != "0"; };
  if (stage["restraints"] || stage["collective_restraints"] || is_on("topology_restraints") ||
      is_on("dihedral_restraints") || stage["defines"] || stage["nmr_restraints"]) {
    sentence += ", with harmonic restraints";
  }
}

}  // namespace

Feature restraints_feature() {
  return {.keys = {.stage = {restraints_key().or_empty().optional(),
                             topology_restraints_key().optional(),
                             dihedral_restraints_key().optional()}},
          .read_stage = read_restraints,
          .warn = warn_of_restraints,
          .describe_stage = describe_restraints};
}

}  // namespace roil::mdsim
