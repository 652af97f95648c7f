#include <fmt/core.h>

#include "roil/mdsim/features/keys.hpp"
#include "roil/mdsim/features/material_keys.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::mdsim {
namespace {

using namespace deck;

Key groups_key() {
  std::vector<Key> keys = {text("select", "the atoms to choose from").by_default("all")};
  for (const char* axis : {"x", "y", "z"}) {
    keys.push_back(
        list_of(quantity(axis, Quantity::length, "the range to lie in")).of_length(2).optional());
  }
  return table_of(record("groups", "sets of atoms for selections, by name", keys)
                      .about("They go by the input positions: `{base: {select: type Cu, z: [0 A, 5 "
                             "A]}}` gives `group base`."));
}

Key electrostatics_key() {
  return record(
      "electrostatics", "Coulomb forces",
      {choice("method", {"pme", "reaction-field"}, "what stands for distant charges")
           .by_default("pme"),
       quantity("tolerance", Quantity::number, "RMS force error over 1000 kJ/mol/nm")
           .about("Under `lj` it is over 10. The splitting, the grid and the order follow from it.")
           .at_least(1e-9)
           .at_most(0.1)
           .by_default("5.0e-4")
           .only_with("method", {"pme"}),
       quantity("dielectric", Quantity::number, "the continuum's relative permittivity")
           .about("By default it is infinite. It acts on excluded pairs too, as in GROMACS, except "
                  "for an OpenMM System.")
           .at_least(1)
           .optional()
           .only_with("method", {"reaction-field"}),
       quantity("permittivity", Quantity::number, "the relative permittivity between charges")
           .about("It divides all Coulomb forces, and is 1 by default. A Martini topology with "
                  "charges needs it.")
           .positive()
           .optional()});
}

}  // namespace

Key system_key() {
  const auto with_files = [](const Key& key) { return key.optional().only_with("topology"); };
  return record(
      "system", "what to simulate",
      {file("topology", "a prmtop, .top, OpenMM System, LAMMPS data or XYZ file")
           .about("The contents tell which.")
           .or_else("lattice")
           .or_else("chains"),
       with_files(file("coordinates", "positions, and the box")
                      .about("An Amber restart, a `.gro`, an OpenMM State, or a PDB, mmCIF, data "
                             "or XYZ file. A data or XYZ file as the topology needs none.")),
       with_files(file("index", "a GROMACS .ndx file")
                      .about("A selection names its groups as `group NAME`.")),
       with_files(
           list_of(folder("include_dirs", "where a .top's includes are")).or_single().or_empty()),
       with_files(
           list_of(text("defines", "NAME or NAME=VALUE, for a .top")).or_single().or_empty()),
       with_files(lammps_key()), with_files(velocity_unit_key()), lattice_key().optional(),
       chains_key().optional(),
       list_of(text("elements", "the element of each type, in order")
                   .about("For LAMMPS, XYZ and generated systems."))
           .or_single()
           .or_empty()
           .optional(),
       types_key().optional(),
       choice("box", {"none"}, "`none` is vacuum, as is `periodic: false`")
           .about("A prmtop or a .top needs one of the two if its coordinates have no box.")
           .optional(),
       list_of(
           flag("periodic", "whether space repeats along x, y and z")
               .about(
                   "By default as the coordinates say. `[true, true, false]` makes free surfaces."))
           .of_length(3)
           .or_single()
           .optional(),
       counts("replicate", "copies along each box vector").by_default("[1, 1, 1]"),
       groups_key().optional(),
       with_files(list_of(choice("ignore", {"barostat", "thermostat"},
                                 "the forces of an OpenMM System to run without")
                              .about("Otherwise some stage must have their like."))
                      .or_single()
                      .or_empty()),
       with_files(choice("constraints", {"none", "water", "h-bonds", "from-file"},
                         "the distances that are held fixed")
                      .about("An OpenMM System has `from-file` by default, as has a .top with "
                             "flexible water. LAMMPS files get none.")
                      .by_default("h-bonds")),
       with_files(
           quantity("hydrogen_mass", Quantity::mass, "the mass of each hydrogen outside water")
               .positive())});
}

Key forces_key() {
  return record("forces", "how forces are computed",
                {length_key("cutoff", "where direct pair forces end")
                     .optional()
                     .by_default("0.9 nm", ""),
                 pair_key().optional(),
                 choice("mixing", {"geometric", "arithmetic", "sixth-power"},
                        "how Lennard-Jones parameters between two types follow from their own")
                     .optional(),
                 manybody_key().optional(), bond_key().optional(),
                 record("bending", "the stiffness of chains",
                        {quantity("k", Quantity::energy, "k in k (1 + cos theta)")})
                     .optional(),
                 special_bonds_key().optional(),
                 choice("lj_modifier", {"none", "shift", "switch", "force-switch", "charmm-switch"},
                        "how Lennard-Jones terms reach zero at the cutoff")
                     .about("`none` truncates, and `shift` moves the energy. `switch` and "
                            "`force-switch` take the energy or the force to zero smoothly, and "
                            "`charmm-switch` is CHARMM's switch of the energy.")
                     .by_default("shift"),
                 length_key("switch_from", "where the switch starts")
                     .only_with("lj_modifier", {"switch", "force-switch", "charmm-switch"}),
                 flag("dispersion_correction", "add the Lennard-Jones tail to energy and pressure")
                     .about("It needs three periodic axes and Lennard-Jones terms with one cutoff, "
                            "and is otherwise off.")
                     .by_default("true"),
                 electrostatics_key().by_default("{}"),
                 quantity("missed_pairs", Quantity::number,
                          "pairs per atom that may be inside the cutoff and not yet listed")
                     .about("The lists' radii and intervals follow from it. Less gives less energy "
                            "drift and slower steps.")
                     .positive()
                     .at_most(1)
                     .by_default(fmt::format("{}", md::ForceSettings().missed_pairs))})
      .about(
          "A file's engine and force field bring [their own defaults](formats.md#defaults): "
          "CHARMM, "
          "for one, has a force switch from 1.0 to 1.2 nm and no dispersion correction. An OpenMM "
          "System states all its settings. A key in the deck overrides them.");
}

}  // namespace roil::mdsim
