// Merges a System's nonbonded forces into one table of Lennard-Jones types, one set of charges and
// one cutoff.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include <fmt/core.h>

#include "roil/io/formats/openmm/custom_forces.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/exclusions.hpp"
#include "roil/model/molecules/mixing.hpp"

namespace roil::openmm {
namespace {

/// The values of OpenMM's `NonbondedMethod`. A custom force has the first three.
enum Method { no_cutoff, cutoff_nonperiodic, cutoff_periodic, ewald, pme, lj_pme };

/// A NonbondedForce or a CustomNonbondedForce. Their energies add up.
struct NonbondedPart {
  Node force;
  int method;
  std::optional<CustomNonbonded> custom;
  /// The distinct sets of parameters. Those of a NonbondedForce are sigma and epsilon.
  std::vector<CustomNonbonded::Kind> kinds;
  std::vector<int> kind_of;     ///< For each particle.
  std::vector<double> charges;  ///< For each particle, or none.
  std::vector<AtomPair> exclusions;
  bool has_lennard_jones = false;

  bool is_periodic() const { return method >= cutoff_periodic; }
  bool has_charges() const {
    return std::ranges::any_of(charges, [](double charge) { return charge != 0; });
  }
};

class NonbondedReader {
 public:
  explicit NonbondedReader(SystemReader& system)
      : system_(system), xml_(system.xml), topology_(system.result.topology) {}

  void read(const std::vector<Node>& forces) {
    for (const Node force : forces) {
      const bool is_custom = force.attribute("type").value() != std::string_view("NonbondedForce");
      NonbondedPart& part = parts_.emplace_back(NonbondedPart{
          force, xml_.index(force, "method", (is_custom ? cutoff_periodic : lj_pme) + 1)});
      number_kinds(is_custom ? read_custom(part) : read_standard(part), part);
      sort_pairs(part.exclusions);
    }
    assign_types();
    for (NonbondedPart& part : parts_) add_to_table(part);
    read_settings();
  }

 private:
  std::vector<Node> particles_of(Node force) const {
    const Node list = force.child("Particles");
    std::vector<Node> particles(list.begin(), list.end());
    if (particles.size() != topology_.atoms.size()) {
      xml_.fail(force, fmt::format("this force has {} particles, but the System has {}",
                                   particles.size(), topology_.atoms.size()));
    }
    return particles;
  }

  /// The charge, sigma and epsilon of each node, plus each offset times its global parameter.
  std::vector<Vec3d> with_offsets(Node force, const std::vector<Node>& nodes, const char* list,
                                  const char* index) const {
    const auto read = [&](Node node) {
      return Vec3d{xml_.real(node, "q"), xml_.real(node, "sig"), xml_.real(node, "eps")};
    };
    std::vector<Vec3d> values(nodes.size());
    std::ranges::transform(nodes, values.begin(), read);
    const auto globals = read_globals(xml_, force);
    for (const Node offset : force.child(list)) {
      const auto global = globals.find(offset.attribute("parameter").value());
      if (global == globals.end()) xml_.fail(offset, "the force has no such global parameter");
      values[xml_.index(offset, index, values.size())] += read(offset) * global->second;
    }
    return values;
  }

  std::vector<CustomNonbonded::Kind> read_standard(NonbondedPart& part) {
    const Node force = part.force, list = force.child("Exceptions");
    if (!force.attribute("includeDirectSpace").as_bool(true)) {
      xml_.fail(force, "Roil can't compute a NonbondedForce without its direct space");
    }
    std::vector<CustomNonbonded::Kind> kinds;
    for (const auto [charge, sigma, epsilon] :
         with_offsets(force, particles_of(force), "ParticleOffsets", "particle")) {
      part.charges.push_back(charge);
      kinds.push_back({epsilon == 0 ? 0 : sigma, epsilon});
    }
    const std::vector<Node> exceptions(list.begin(), list.end());
    const std::vector<Vec3d> values =
        with_offsets(force, exceptions, "ExceptionOffsets", "exception");
    const bool is_periodic =
        part.is_periodic() && force.attribute("exceptionsUsePeriodic").as_bool();
    for (std::size_t k = 0; k < exceptions.size(); ++k) {
      const auto [charges, sigma, epsilon] = values[k];
      const AtomPair atoms = part.exclusions.emplace_back(system_.atoms_of<2>(exceptions[k]));
      system_.add_pair({atoms, charges, coefficients({sigma, epsilon})}, is_periodic);
    }
    return kinds;
  }

  std::vector<CustomNonbonded::Kind> read_custom(NonbondedPart& part) {
    for (const Node pair : part.force.child("Exclusions")) {
      part.exclusions.push_back(system_.atoms_of<2>(pair));
    }
    return part.custom.emplace(system_, part.force).kinds_of(particles_of(part.force));
  }

  static void number_kinds(const std::vector<CustomNonbonded::Kind>& of_particles,
                           NonbondedPart& part) {
    std::map<CustomNonbonded::Kind, int> numbers;
    for (const CustomNonbonded::Kind& kind : of_particles) {
      const auto [entry, is_new] = numbers.try_emplace(kind, numbers.size());
      if (is_new) part.kinds.push_back(kind);
      part.kind_of.push_back(entry->second);
    }
  }

  /// Particles that are alike in every force are of one type.
  void assign_types() {
    std::map<std::vector<int>, int> types;
    for (std::size_t i = 0; i < topology_.atoms.size(); ++i) {
      std::vector<int> kinds;
      kinds.reserve(parts_.size());
      for (const NonbondedPart& part : parts_) kinds.push_back(part.kind_of[i]);
      const auto [type, is_new] = types.try_emplace(kinds, types.size());
      if (is_new) type_examples_.push_back(i);
      topology_.atoms[i].type = type->second;
    }
    xml_.location(parts_[0].force)
        .require_at_most(types.size(), limits::atom_types, "kinds of particle");
    topology_.type_count = static_cast<int>(types.size());
    topology_.lennard_jones.assign(types.size() * types.size(), {});
  }

  void add_to_table(NonbondedPart& part) {
    const std::size_t count = part.kinds.size();
    std::vector<PairEnergy> table(count * count);
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        const CustomNonbonded::Kind &u = part.kinds[a], &v = part.kinds[b];
        table[a * count + b] = table[b * count + a] =
            part.custom
                ? part.custom->between(u, v)
                : PairEnergy{coefficients(mix({u[0], u[1]}, {v[0], v[1]}, Mixing::arithmetic))};
      }
    }
    auto sum = topology_.lennard_jones.begin();
    for (const std::size_t i : type_examples_) {
      for (const std::size_t j : type_examples_) {
        const LennardJones pair = table[part.kind_of[i] * count + part.kind_of[j]].lennard_jones;
        part.has_lennard_jones = part.has_lennard_jones || pair.c6 != 0 || pair.c12 != 0;
        *sum = {sum->c6 + pair.c6, sum->c12 + pair.c12};
        ++sum;
      }
    }
    if (std::ranges::any_of(table, [](const PairEnergy& pair) { return pair.coulomb != 0; })) {
      find_charges(table, part);
    }
  }

  /// Recovers charges from a custom force's terms in 1/r. Those must be products q_i q_j, and have
  /// no cutoff.
  void find_charges(const std::vector<PairEnergy>& table, NonbondedPart& part) const {
    const std::size_t count = part.kinds.size();
    const auto product = [&](std::size_t a, std::size_t b) {
      return table[a * count + b].coulomb / topology_.coulomb_constant;
    };
    std::size_t largest = 0;
    for (std::size_t a = 0; a < count; ++a) {
      if (product(a, a) > product(largest, largest)) largest = a;
    }
    if (part.method != no_cutoff || product(largest, largest) <= 0) {
      system_.refuse_expression(part.force);
    }
    // The energy fixes the charges only up to a common sign. A parameter of the same magnitude
    // gives that sign.
    double charge = std::sqrt(product(largest, largest));
    const auto is_opposite = [&](double value) { return std::abs(value + charge) < 1e-4 * charge; };
    if (std::ranges::any_of(part.kinds[largest], is_opposite)) charge = -charge;
    for (std::size_t k = 0; k < table.size(); ++k) {
      const double expected = product(k / count, largest) * product(k % count, largest);
      if (std::abs(product(k / count, k % count) * charge * charge - expected) >
          1e-9 * std::abs(expected)) {
        system_.refuse_expression(part.force);
      }
    }
    for (const int kind : part.kind_of) part.charges.push_back(product(kind, largest) / charge);
  }

  /// The force that holds the charges decides the electrostatic method, and those with
  /// Lennard-Jones terms decide the cutoff and the switch.
  void read_settings() {
    const auto charged = std::ranges::find_if(parts_, &NonbondedPart::has_charges);
    const auto dispersive = std::ranges::find_if(parts_, &NonbondedPart::has_lennard_jones);
    const bool acts = charged != parts_.end() || dispersive != parts_.end();
    const NonbondedPart& main = charged != parts_.end() ? *charged : acts ? *dispersive : parts_[0];
    if (!acts && !main.is_periodic()) return;
    for (const NonbondedPart& part : parts_) {
      if (part.has_charges() || part.has_lennard_jones) require_compatible(part, main);
      if (part.has_lennard_jones && range_of(part) != range_of(*dispersive)) {
        xml_.fail(part.force,
                  "its cutoff, switch or long-range correction differs from that of the "
                  "Lennard-Jones terms in an earlier force");
      }
    }
    topology_.exclusions = main.exclusions;
    for (std::size_t i = 0; i < main.charges.size(); ++i)
      topology_.atoms[i].charge = main.charges[i];

    StatedForces& stated = system_.result.forces;
    stated.method = StatedForces::Method::no_cutoff;
    if (main.method == no_cutoff) return;
    topology_.built_in_box = stated.is_periodic = main.is_periodic();
    if (stated.is_periodic) stated.box = xml_.box();
    std::tie(stated.cutoff, stated.switch_from, stated.dispersion_correction) =
        range_of(dispersive != parts_.end() ? *dispersive : main);
    stated.method =
        main.method >= ewald ? StatedForces::Method::pme : StatedForces::Method::reaction_field;
    if (main.method >= ewald) {
      stated.ewald_tolerance = xml_.real(main.force, "ewaldTolerance");
    } else if (!main.custom) {
      stated.dielectric = xml_.real(main.force, "rfDielectric");
    }
  }

  void require_compatible(const NonbondedPart& part, const NonbondedPart& main) const {
    const auto require = [&](bool holds, std::string_view cause) {
      if (!holds) xml_.fail(part.force, cause);
    };
    require(part.method != lj_pme, "Roil can't compute 'LJPME'");
    if (&part == &main) return;
    require(!part.has_charges(),
            "Roil can't compute charges in a second force, which don't see those of the first");
    require(part.exclusions == main.exclusions,
            "its exclusions differ from those of another nonbonded force");
    require(
        std::min<int>(part.method, cutoff_periodic) == std::min<int>(main.method, cutoff_periodic),
        "it is not cut off or periodic as another nonbonded force is");
    // An Ewald sum is the same at any cutoff.
    require(main.method == no_cutoff || main.method >= ewald ||
                xml_.real(part.force, "cutoff") == xml_.real(main.force, "cutoff"),
            "its cutoff differs from that of another nonbonded force");
  }

  /// The cutoff, the start of the switch, and whether the tail is added.
  std::tuple<double, std::optional<double>, bool> range_of(const NonbondedPart& part) const {
    if (part.method == no_cutoff) return {};
    const Node force = part.force;
    const bool switches = force.attribute("useSwitchingFunction").as_bool();
    const bool corrects = part.custom ? force.attribute("useLongRangeCorrection").as_bool()
                                      : force.attribute("dispersionCorrection").as_bool(true);
    return {xml_.real(force, "cutoff"),
            switches ? std::optional(xml_.real(force, "switchingDistance")) : std::nullopt,
            corrects && part.is_periodic()};
  }

  SystemReader& system_;
  const XmlFile& xml_;
  Topology& topology_;
  std::vector<NonbondedPart> parts_;
  std::vector<std::size_t> type_examples_;  ///< A particle of each type.
};

}  // namespace

void read_nonbonded(SystemReader& system, const std::vector<Node>& forces) {
  NonbondedReader(system).read(forces);
}

}  // namespace roil::openmm
