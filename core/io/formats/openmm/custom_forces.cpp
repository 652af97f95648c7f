#include "roil/io/formats/openmm/custom_forces.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "roil/model/molecules/mixing.hpp"

namespace roil::openmm {
namespace {

std::vector<std::string> names_in(Node list) {
  std::vector<std::string> names;
  for (const Node entry : list) names.emplace_back(entry.attribute("name").value());
  return names;
}

/// Appends the attributes param1 to param`count`.
void append_parameters(const XmlFile& xml, Node term, std::size_t count,
                       std::vector<double>& values) {
  for (std::size_t k = 1; k <= count; ++k)
    values.push_back(xml.real(term, fmt::format("param{}", k)));
}

/// The discrete functions of one or two indices. The first index runs fastest.
Expression::Functions read_tables(const XmlFile& xml, Node force) {
  Expression::Functions tables;
  for (const Node function : force.child("Functions")) {
    const std::string_view type = function.attribute("type").value();
    if (type != "Discrete1DFunction" && type != "Discrete2DFunction") continue;
    std::vector<double> values;
    for (const Node value : function.child("Values")) values.push_back(xml.real(value, "v"));
    std::vector<double> sizes{static_cast<double>(values.size())};
    if (type == "Discrete2DFunction") {
      sizes = {xml.real(function, "xsize"), xml.real(function, "ysize")};
      if (sizes[0] != std::rint(sizes[0]) || sizes[1] != std::rint(sizes[1]) ||
          sizes[0] * sizes[1] != static_cast<double>(values.size())) {
        xml.fail(function, fmt::format("expected {} values", sizes[0] * sizes[1]));
      }
    }
    tables[function.attribute("name").value()] = [=](std::span<const double> indices) {
      bool fits = indices.size() == sizes.size();
      double offset = 0;
      for (std::size_t k = sizes.size(); fits && k-- > 0;) {
        const double index = std::round(indices[k]);
        fits = index >= 0 && index < sizes[k];
        offset = offset * sizes[k] + index;
      }
      return fits ? values[static_cast<std::size_t>(offset)]
                  : std::numeric_limits<double>::quiet_NaN();
    };
  }
  return tables;
}

/// Removes the term in r^`power` from `sum`, and returns its coefficient.
double extract(PowerSum& sum, int power) {
  const auto term = sum.extract(power);
  return term ? term.mapped() : 0;
}

std::optional<PairEnergy> as_pair_energy(std::optional<PowerSum> sum) {
  if (!sum) return std::nullopt;
  const PairEnergy pair{{0 - extract(*sum, -6), extract(*sum, -12)}, extract(*sum, -1)};
  return sum->empty() ? std::optional(pair) : std::nullopt;
}

/// k/2 (r - length)^2 is k/2 r^2 - k length r + k/2 length^2.
std::optional<HarmonicBond> as_harmonic_bond(AtomPair atoms, std::optional<PowerSum> sum) {
  if (!sum || !sum->contains(2)) return std::nullopt;
  const double k = 2 * extract(*sum, 2), length = 0 - extract(*sum, 1) / k;
  const double at_zero = k / 2 * length * length;
  const bool fits = std::abs(extract(*sum, 0) - at_zero) <= 1e-12 * std::abs(at_zero);
  return fits && sum->empty() ? std::optional(HarmonicBond{atoms, k, length}) : std::nullopt;
}

bool agree(double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(a); }

}  // namespace

std::map<std::string, double> read_globals(const XmlFile& xml, Node force) {
  std::map<std::string, double> globals;
  for (const Node entry : force.child("GlobalParameters")) {
    globals[entry.attribute("name").value()] = xml.real(entry, "default");
  }
  return globals;
}

void read_custom_bonds(SystemReader& system, Node force) {
  std::vector<std::string> names = names_in(force.child("PerBondParameters"));
  const std::size_t per_bond = names.size();
  const auto globals = read_globals(system.xml, force);
  for (const auto& [name, value] : globals) names.push_back(name);
  const Expression energy(SystemReader::expression(force), names, {});
  Topology& topology = system.result.topology;
  for (const Node bond : force.child("Bonds")) {
    const AtomPair atoms = system.atoms_of<2>(bond);
    std::vector<double> values;
    append_parameters(system.xml, bond, per_bond, values);
    for (const auto& [name, value] : globals) values.push_back(value);
    const std::optional<PowerSum> sum = energy(values);
    if (const auto pair = as_pair_energy(sum)) {
      system.add_pair({atoms, pair->coulomb / topology.coulomb_constant, pair->lennard_jones},
                      SystemReader::is_periodic(force));
    } else if (const auto harmonic = as_harmonic_bond(atoms, sum)) {
      system.add_harmonic_bond(*harmonic, force);
    } else {
      system.refuse_expression(force);
    }
  }
}

CustomNonbonded::CustomNonbonded(const SystemReader& system, Node force)
    : system_(system), force_(force) {
  const Expression::Functions tables = read_tables(system.xml, force);
  std::vector<std::string> names, per_particle = names_in(force.child("PerParticleParameters"));
  for (const auto& [name, value] : read_globals(system.xml, force)) {
    names.push_back(name);
    globals_.push_back(value);
  }
  parameter_count_ = per_particle.size();
  std::vector<std::string> known = names;
  known.insert(known.end(), per_particle.begin(), per_particle.end());
  for (const Node value : force.child("ComputedValues")) {
    computed_.emplace_back(SystemReader::expression(value, "expression"), known, tables);
    per_particle.emplace_back(value.attribute("name").value());
  }
  for (const char particle : {'1', '2'}) {
    for (const std::string& name : per_particle) names.push_back(name + particle);
  }
  energy_.emplace(SystemReader::expression(force), names, tables);
}

std::vector<CustomNonbonded::Kind> CustomNonbonded::kinds_of(
    const std::vector<Node>& particles) const {
  std::vector<Kind> kinds;
  for (const Node particle : particles) {
    Kind& kind = kinds.emplace_back();
    append_parameters(system_.xml, particle, parameter_count_, kind);
    std::vector<double> values = globals_;
    values.insert(values.end(), kind.begin(), kind.end());
    for (const Expression& computed : computed_) {
      std::optional<PowerSum> value = computed(values);
      if (value) kind.push_back(extract(*value, 0));
      if (!value || !value->empty()) system_.refuse_expression(force_);
    }
  }
  for (const Node group : force_.child("InteractionGroups")) {
    for (const char* set : {"Set1", "Set2"}) {
      for (Kind& kind : kinds) kind.push_back(0);
      for (const Node member : group.child(set)) {
        kinds[system_.xml.index(member, "index", kinds.size())].back() = 1;
      }
    }
  }
  return kinds;
}

PairEnergy CustomNonbonded::between(const Kind& a, const Kind& b) const {
  // A pair counts once for each interaction group that holds it, if there are any groups.
  const std::size_t first_set = parameter_count_ + computed_.size();
  double multiplicity = a.size() == first_set ? 1 : 0;
  for (std::size_t k = first_set; k < a.size(); k += 2) {
    multiplicity += std::max(a[k] * b[k + 1], b[k] * a[k + 1]);
  }
  if (multiplicity == 0) return {};
  const PairEnergy pair = in_order(a, b), mirrored = in_order(b, a);
  if (!agree(pair.lennard_jones.c6, mirrored.lennard_jones.c6) ||
      !agree(pair.lennard_jones.c12, mirrored.lennard_jones.c12) ||
      !agree(pair.coulomb, mirrored.coulomb)) {
    system_.xml.fail(force_, "the energy is not symmetric in the two particles");
  }
  return {scaled(pair.lennard_jones, multiplicity), pair.coulomb * multiplicity};
}

PairEnergy CustomNonbonded::in_order(const Kind& first, const Kind& second) const {
  const auto count = static_cast<std::ptrdiff_t>(parameter_count_ + computed_.size());
  std::vector<double> values = globals_;
  for (const Kind* kind : {&first, &second}) {
    values.insert(values.end(), kind->begin(), kind->begin() + count);
  }
  const auto pair = as_pair_energy((*energy_)(values));
  if (!pair) system_.refuse_expression(force_);
  return *pair;
}

}  // namespace roil::openmm
