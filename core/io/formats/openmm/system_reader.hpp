#pragma once

// What the readers of a System's parts share, and those readers.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/openmm/xml_file.hpp"

namespace roil::openmm {

/// A System while it is being read.
struct SystemReader {
  /// The particles in the attributes PREFIX1, PREFIX2 and so on.
  template <std::size_t size>
  std::array<int, size> atoms_of(Node node, const std::string& prefix = "p") const {
    std::array<int, size> atoms{};
    for (std::size_t k = 0; k < size; ++k) {
      atoms[k] = xml.index(node, prefix + std::to_string(k + 1), result.topology.atoms.size());
      for (std::size_t j = 0; j < k; ++j) {
        if (atoms[j] == atoms[k]) xml.fail(node, "this term holds the same particle twice");
      }
    }
    return atoms;
  }

  /// A custom force's energy without its blanks and its last semicolon.
  static std::string expression(Node force, const char* attribute = "energy");
  static bool is_periodic(Node force) { return force.attribute("usesPeriodic").as_bool(); }
  /// The attribute in which a custom force's terms hold the parameter `name`.
  std::string parameter(Node force, const char* list, std::string_view name) const;
  [[noreturn]] void refuse_expression(Node force) const;

  void add_harmonic_bond(HarmonicBond bond, Node force);
  /// Adds an exception, or a pair of a CustomBondForce, unless it has no energy.
  void add_pair(const ScaledPair& pair, bool is_periodic);

  const XmlFile& xml;
  TopologyFile result{FileFormat::openmm};
  /// The pairs that OpenMM computes without a periodic image, and the non-covalent bonds that it
  /// computes with one.
  std::vector<AtomPair> direct_pairs, periodic_bonds;
};

/// Whether a custom force has no terms. Scripts often add such forces regardless.
bool is_empty_custom_force(Node force);

/// Records a barostat or a thermostat. Returns false for any other force.
bool read_coupling(SystemReader& system, Node force, std::string_view type);

/// Reads each NonbondedForce and CustomNonbondedForce. If they are not periodic and have no energy
/// but that of exceptions, they state no method.
void read_nonbonded(SystemReader& system, const std::vector<Node>& forces);

/// Reads the masses, the constraints and the virtual sites.
void read_particles(SystemReader& system);

/// Reads a force if it is a bonded one, and returns whether it is.
bool read_bonded_force(SystemReader& system, Node force, std::string_view type);

}  // namespace roil::openmm
