#include "roil/io/formats/openmm/system_reader.hpp"

#include <string>
#include <string_view>

#include <fmt/core.h>

namespace roil::openmm {

std::string SystemReader::expression(Node force, const char* attribute) {
  std::string text = force.attribute(attribute).value();
  std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
  if (text.ends_with(';')) text.pop_back();
  return text;
}

std::string SystemReader::parameter(Node force, const char* list, std::string_view name) const {
  int number = 1;
  for (const Node entry : force.child(list)) {
    if (entry.attribute("name").value() == name) return "param" + std::to_string(number);
    ++number;
  }
  xml.fail(force, fmt::format("<{}> lacks '{}'", list, name));
}

void SystemReader::refuse_expression(Node force) const {
  xml.fail(force, fmt::format("Roil can't compute a {} with the energy '{}'",
                              force.attribute("type").value(), force.attribute("energy").value()));
}

void SystemReader::add_harmonic_bond(HarmonicBond bond, Node force) {
  constexpr double longest_covalent = 0.3, softest_covalent = 2e4;  // nm, kJ/mol/nm^2
  const bool is_covalent = bond.length < longest_covalent && bond.k > softest_covalent;
  if (!is_covalent && is_periodic(force)) periodic_bonds.push_back(bond.atoms);
  if (is_covalent && !is_periodic(force)) result.forces.direct_bonds.push_back(bond.atoms);
  bond.is_direct = !is_covalent && !is_periodic(force) && bond.k != 0;
  result.topology.bonded.add(bond);
}

void SystemReader::add_pair(const ScaledPair& pair, bool is_periodic) {
  if (pair.charge_product == 0 && pair.lennard_jones.c6 == 0 && pair.lennard_jones.c12 == 0) return;
  result.topology.scaled_pairs.push_back(pair);
  if (!is_periodic) direct_pairs.push_back(pair.atoms);
}

bool is_empty_custom_force(Node force) {
  const std::string_view type = force.attribute("type").value();
  const char* list = type == "CustomExternalForce"  ? "Particles"
                     : type == "CustomAngleForce"   ? "Angles"
                     : type == "CustomTorsionForce" ? "Torsions"
                                                    : "Bonds";
  return type.starts_with("Custom") && force.child(list) && !force.child(list).first_child();
}

}  // namespace roil::openmm
