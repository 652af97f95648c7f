#pragma once

// What a topology file says about its forces, beyond the terms of the topology itself.

#include <optional>
#include <string>
#include <vector>

#include "roil/model/box.hpp"
#include "roil/model/molecules/settings.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// A family of force fields whose parameters were fitted with cutoffs of their own.
/// `charmm_energy_switch` is for LAMMPS's `lj/charmm` styles, which switch the energy, not the
/// force.
enum class ForceFieldFamily { other, charmm, charmm_energy_switch, opls, gromos, martini };

/// A thermostat or a barostat that a file holds. In Roil, these are keys of a stage.
struct StatedCoupling {
  /// As a deck would spell them. The value is empty if Roil has no equivalent.
  std::string key, value;
  std::string source;  ///< Such as "FILE:LINE: the MonteCarloBarostat".
};

/// How a file wants its nonbonded forces computed. What the file doesn't state is empty.
struct StatedForces {
  /// With `no_cutoff` the system is in vacuum, whatever box its coordinates have.
  enum class Method { no_cutoff, reaction_field, pme };
  std::optional<Method> method;
  bool is_periodic = true;  ///< If false, the box of the coordinates is ignored.
  std::optional<Box> box;   ///< For coordinates that have no box.
  /// A file that states a cutoff truncates Lennard-Jones terms with no shift, or switches them.
  std::optional<double> cutoff;
  std::optional<double> switch_from;  ///< Where a switch of the potential starts.
  std::optional<bool> dispersion_correction;
  std::optional<double> ewald_tolerance;
  std::optional<double> dielectric;  ///< Of the reaction field.
  /// The cutoff of each entry of `Topology::lennard_jones`, or zero for an entry that has none.
  std::vector<double> pair_cutoffs;
  ForceFieldFamily family = ForceFieldFamily::other;
  std::vector<StatedCoupling> couplings;
  /// Arms of angles and torsions that are no covalent bonds, and that the file's engine measures
  /// without the minimum-image convention.
  std::vector<AtomPair> direct_arms;
  /// The covalent bonds that the file's engine measures without that convention, sorted. Such a
  /// bond that spans the box may be cut by the boundary, or may really be that long.
  std::vector<AtomPair> direct_bonds;
};

/// E = 1/2 the sum over the axes of k (r - r0)^2, where r0 is the atom's position in the input.
struct PositionRestraint {
  std::vector<int> atoms;
  Vec3d k;
  double radius = 0;  ///< Of a flat bottom, as `md::Restraint::radius`.

  md::Restraint scaled_by(double factor) const {
    return {atoms, factor, md::Restraint::Reference::input, k, radius};
  }

  /// Extends it from the first `atoms_per_copy` atoms to all copies of them.
  void replicate(int atoms_per_copy, int atom_count) {
    const std::vector<int> first_copy = atoms;
    for (int offset = atoms_per_copy; offset < atom_count; offset += atoms_per_copy) {
      for (const int atom : first_copy) atoms.push_back(atom + offset);
    }
  }
};

}  // namespace roil
