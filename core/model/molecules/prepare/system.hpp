#pragma once

// A molecular system as a reader or a builder gives it: atoms, potentials and coordinates.

#include <optional>
#include <string>
#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/prepare/pair_rules.hpp"
#include "roil/model/molecules/prepare/setting.hpp"
#include "roil/model/molecules/prepare/stated_forces.hpp"
#include "roil/model/molecules/topology.hpp"
#include "roil/model/units.hpp"

namespace roil {

struct MolecularSystem {
  enum class Origin {
    generated,         ///< A lattice, or chains.
    structure_file,    ///< A LAMMPS data file or an XYZ file, to which the user adds potentials.
    force_field_file,  ///< An Amber, GROMACS or OpenMM file, which holds a whole force field.
  };

  Origin origin = Origin::generated;
  /// The units of messages. If they are reduced, so are all values.
  UnitSystem units{"molecular"};
  Topology topology;
  Frame frame;
  Periodic periodic = all_periodic;
  /// The user's potentials, or those of a file's that have cutoffs of their own.
  PairPotentials pairs;
  StatedForces stated;
  std::vector<PositionRestraint> restraints;
  SourcePlace topology_source, positions_source;
  /// For the user: what was assumed, and which of a file's settings were overridden.
  std::vector<std::string> notes;

  double mass() const;
  double charge() const;
  bool has_charges() const;
  bool has_lennard_jones_table() const;
  bool has_force_field() const { return origin == Origin::force_field_file; }
  bool is_periodic() const { return periodic != Periodic{}; }

  /// Half of the shortest periodic edge, since exclusions and Coulomb forces take the minimum
  /// image. Infinite for a system that has neither.
  double longest_allowed_cutoff() const;
  /// Throws InputError at `source` for a longer cutoff.
  void require_cutoff_fits(double cutoff, const SourcePlace& source) const;

  /// Replaces the topology's Lennard-Jones table by `potentials`. Call it once the atoms have their
  /// charges. `coulomb_cutoff` is the cutoff that the user chose for those, if any.
  void set_pair_potentials(PairPotentials potentials, std::optional<double> coulomb_cutoff);
};

}  // namespace roil
