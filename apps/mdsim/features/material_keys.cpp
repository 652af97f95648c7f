#include "roil/mdsim/features/material_keys.hpp"

#include "roil/mdsim/features/keys.hpp"
#include "roil/model/limits.hpp"
#include "roil/model/molecules/pair_potentials/registry.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key count(const std::string& name, const std::string& help) {
  return integer(name, help).at_least(1).at_most(limits::atoms);
}

Key density_key() {
  return quantity("density", Quantity::number_density, "atoms or mass per volume")
      .or_measuring(Quantity::density)
      .positive();
}

Key parameter_key(const pair::Parameter& parameter) {
  using Sign = pair::Parameter::Sign;
  Key key = quantity(std::string(parameter.name), parameter.unit, std::string(parameter.help));
  if (parameter.sign == Sign::any) return key;
  return parameter.sign == Sign::positive ? key.positive() : key.at_least(0);
}

}  // namespace

Key counts(const std::string& name, const std::string& help) {
  return list_of(count(name, help)).of_length(3);
}

Key lattice_key() {
  const Key direction =
      list_of(
          integer("orientation", "the crystal's directions along x, y and z")
              .about("Such as `[[1, -1, 0], [1, 1, -2], [1, 1, 1]]`. By default the cell's edges.")
              .at_least(-30)
              .at_most(30))
          .of_length(3);
  return record(
      "lattice", "a crystal",
      {choice("type", {"sc", "bcc", "fcc", "hcp", "diamond"}, "the lattice"),
       counts("cells", "the number of cells along each axis"), density_key().or_else("constant"),
       length_key("constant", "the edge of a cell").optional(),
       quantity("c_over_a", Quantity::number, "the ratio of the axes")
           .about("By default the ideal one.")
           .positive()
           .optional()
           .only_with("type", {"hcp"}),
       list_of(direction).of_length(3).optional()});
}

Key chains_key() {
  return record("chains", "random walks of beads",
                {count("count", "the number of chains"), count("length", "the beads in each"),
                 density_key().or_else("box"),
                 list_of(length_key("box", "the edges of the box"))
                     .of_length(3)
                     .or_single()
                     .optional(),
                 length_key("bond_length", "the step of a walk").by_default("", "0.97"),
                 quantity("min_span", Quantity::length, "the least distance across two bonds")
                     .about("By default 1.05 bond lengths. More gives straighter walks.")
                     .at_least(0)
                     .optional(),
                 list_of(text("sequence", "the types along a chain, repeated")).optional()})
      .about("They overlap, so push them apart first.");
}

Key types_key() {
  return table_of(record("types", "the kinds of atom, by name",
                         {quantity("mass", Quantity::mass, "the atom's mass")
                              .about("An element brings its own, and an EAM file replaces that.")
                              .positive()
                              .optional(),
                          quantity("charge", Quantity::charge, "the atom's charge").optional(),
                          quantity("fraction", Quantity::number, "its share of a lattice's sites")
                              .at_least(0)
                              .optional()})
                      .about("For LAMMPS, XYZ and generated systems."));
}

Key lammps_key() {
  std::vector<Key> keys = {text("atom_style", "the columns of the Atoms section").optional(),
                           text("pair_style", "the style's name in LAMMPS, without its cutoffs")
                               .about("By default what a comment on the file's pair coefficients "
                                      "says. It tells what they mean, and whether charges act.")
                               .optional()};
  for (const std::string term : {"bond", "angle", "dihedral", "improper"}) {
    keys.push_back(
        text(term + "_style", "the style's name in LAMMPS")
            .about("By default what a comment on the file's section of coefficients says.")
            .optional());
    keys.push_back(
        table_of(list_of(quantity(term + "_coeff", Quantity::number, "coefficients, by type")
                             .about("The numbers of the LAMMPS command, in the file's units. They "
                                    "replace the file's.")))
            .optional());
  }
  keys.push_back(
      flag("dihedral_weights", "CHARMM dihedrals add their 1-4 pairs").by_default("true"));
  return record("lammps", "what a LAMMPS script says about its data file", keys);
}

Key velocity_unit_key() {
  return choice("velocity_unit", {"A/fs", "A/ps"}, "that of an XYZ file's velocities")
      .about(
          "By default `velo` and `vel` are in Å/fs, and `velocities` in Å/ps. A file that Roil "
          "wrote states its own.");
}

Key manybody_key() {
  return record("manybody", "a potential from a file in LAMMPS's format",
                {choice("type", {"eam", "tersoff", "stillinger-weber"}, "the potential"),
                 list_of(file("file", "its parameters")
                             .about("For `eam`: a setfl or Finnis-Sinclair file, a funcfl file, or "
                                    "a list of funcfl files with one for each type."))
                     .or_single(),
                 choice("units", {"metal", "real"}, "those of a file with no UNITS tag")
                     .about("Its energies are in eV or in kcal/mol. Under `units: real` the deck "
                            "must say, and for `stillinger-weber` under `molecular` too.")
                     .optional()});
}

Key bond_key() {
  const auto fene = [](const Key& key) { return key.only_with("type", {"fene"}); };
  return record(
      "bond", "the bonds of chains",
      {choice("type", {"fene", "harmonic"}, "the potential")
           .about("`fene` is −k/2 R² log(1 − (r/R)²) plus WCA, and `harmonic` k/2 (r − length)²."),
       quantity("k", Quantity::stiffness, "k in k/2 r^2")
           .about("The K of LAMMPS's harmonic bond is k/2.")
           .positive(),
       quantity("length", Quantity::length, "the length at rest")
           .at_least(0)
           .only_with("type", {"harmonic"}),
       fene(length_key("max_length", "the length that it can't reach")),
       fene(quantity("epsilon", Quantity::energy, "of the repulsion")
                .at_least(0)
                .by_default("", "1")),
       fene(length_key("sigma", "of the repulsion").by_default("", "1"))});
}

Key special_bonds_key() {
  const auto weights = [](const std::string& name) {
    return list_of(quantity(name, Quantity::number, "factors for atoms 1, 2 and 3 bonds apart")
                       .at_least(0)
                       .at_most(1))
        .of_length(3)
        .by_default("[0, 0, 0]");
  };
  return record("special_bonds", "what acts between bonded atoms",
                {weights("lj"), weights("coulomb")})
      .about(
          "Without this key a data file has zeros, and chains have `[0, 1, 1]`. Only Lennard-Jones "
          "terms with one cutoff take factors between 0 and 1.");
}

Key pair_key() {
  std::vector<std::string> types, truncated;
  std::vector<Key> parameters;
  for (const pair::Kind& kind : pair::kinds()) {
    types.emplace_back(kind.name);
    if (!kind.has_own_range) truncated.emplace_back(kind.name);
    for (const pair::Parameter& parameter : kind.parameters) {
      parameters.push_back(parameter_key(parameter).only_with("type", {types.back()}));
    }
  }
  types.insert(types.end(), {"table", "none"});
  truncated.emplace_back("table");
  std::vector<Key> keys = {
      choice("type", types, "the potential"),
      list_of(text("between", "two types of atom, or '*'")
                  .about("By name, or by number from 1. Without this key it acts between all."))
          .of_length(2)
          .optional(),
      file("file", "a file for LAMMPS's pair_style table").only_with("type", {"table"}),
      text("keyword", "the file's section").optional().only_with("type", {"table"}),
      length_key("cutoff", "takes the place of forces.cutoff")
          .optional()
          .only_with("type", truncated),
      flag("shift", "end the energy at zero")
          .about("By default it does, but not for a table or under `lj_modifier: none`, which is "
                 "the default for a LAMMPS data file.")
          .optional()
          .only_with("type", truncated)};
  keys.insert(keys.begin() + 2, parameters.begin(), parameters.end());
  return list_of(record("pair", "potentials between types of atom", keys));
}

}  // namespace roil::mdsim
