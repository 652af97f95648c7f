#pragma once

#include <pugixml.hpp>

#include "roil/io/formats/common/unit_cell.hpp"

namespace roil::openmm {

using Node = pugi::xml_node;

/// A serialised object. Whatever is wrong with a node becomes an InputError with its line.
class XmlFile {
 public:
  /// `type` is "System" or "State".
  XmlFile(const std::filesystem::path& path, std::string_view type);

  Node root() const { return document_.document_element(); }
  Place place(Node node) const { return place_at(node.offset_debug()); }
  [[noreturn]] void fail(Node node, std::string_view cause) const { place(node).fail(cause); }

  double real(Node node, const std::string& attribute) const;
  /// Counts from 0 to below `count`.
  int index(Node node, const std::string& attribute, std::size_t count) const;
  Vec3d vector(Node node) const { return {real(node, "x"), real(node, "y"), real(node, "z")}; }
  /// That of a System or a State, where it has one.
  std::optional<Box> box() const;

 private:
  Place place_at(std::ptrdiff_t offset) const;

  TextFile file_;
  pugi::xml_document document_;
};

/// The state of a System that is being read, for the readers of its forces.
struct SystemReader {
  /// The attributes PREFIX1, PREFIX2 and so on.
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

  void add_spring(HarmonicBond spring, Node force);
  /// An exception, or a pair of a custom force. It may have no energy.
  void add_pair(const ScaledPair& pair, bool is_periodic);

  const XmlFile& xml;
  TopologyFile result{FileFormat::openmm};
  /// The pairs that OpenMM takes as they are, and the soft or long springs that it doesn't.
  std::vector<AtomPair> direct_pairs, periodic_springs;
};

/// Readers and scripts add forces whether or not the system has such terms.
bool is_empty_custom_force(Node force);

/// Returns whether the force is a barostat or a thermostat.
bool read_coupling(SystemReader& system, Node force, std::string_view type);

/// Reads each NonbondedForce and CustomNonbondedForce. If they are not periodic and have no energy
/// but that of exceptions, they state no method.
void read_nonbonded(SystemReader& system, const std::vector<Node>& forces);

}  // namespace roil::openmm
