#pragma once

// The custom forces whose energy depends on one distance: CustomBondForce and CustomNonbondedForce.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "roil/io/formats/openmm/expression.hpp"
#include "roil/io/formats/openmm/system_reader.hpp"

namespace roil::openmm {

/// E = `coulomb` / r plus a Lennard-Jones term.
struct PairEnergy {
  LennardJones lennard_jones;
  double coulomb = 0;
};

/// A force's global parameters, with their default values.
std::map<std::string, double> read_globals(const XmlFile& xml, Node force);

/// Reads a CustomBondForce of harmonic bonds, or of Lennard-Jones and Coulomb terms of single
/// pairs.
void read_custom_bonds(SystemReader& system, Node force);

/// The energy of a CustomNonbondedForce between two particles.
class CustomNonbonded {
 public:
  /// A particle's parameters and computed values, and then whether it is in each set of the
  /// interaction groups.
  using Kind = std::vector<double>;

  CustomNonbonded(const SystemReader& system, Node force);

  /// The kind of each of the force's `particles`.
  std::vector<Kind> kinds_of(const std::vector<Node>& particles) const;
  /// Fails if the energy is no sum of Lennard-Jones and Coulomb terms.
  PairEnergy between(const Kind& a, const Kind& b) const;

 private:
  PairEnergy in_order(const Kind& first, const Kind& second) const;

  const SystemReader& system_;
  Node force_;
  std::vector<double> globals_;
  std::size_t parameter_count_;
  std::vector<Expression> computed_;
  std::optional<Expression> energy_;
};

}  // namespace roil::openmm
