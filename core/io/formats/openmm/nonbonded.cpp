#include <algorithm>
#include <cmath>
#include <map>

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
struct Share {
  Node force;
  int method;
  std::optional<CustomPairs> custom;
  /// The distinct sets of parameters. Those of a NonbondedForce are sigma and epsilon.
  std::vector<CustomPairs::Kind> kinds;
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
      : system_(system), xml_(system.xml), top_(system.result.topology) {}

  void read(const std::vector<Node>& forces) {
    for (const Node force : forces) {
      const bool is_custom = force.attribute("type").value() != std::string_view("NonbondedForce");
      Share& share = shares_.emplace_back(
          Share{force, xml_.index(force, "method", (is_custom ? cutoff_periodic : lj_pme) + 1)});
      number_kinds(is_custom ? read_custom(share) : read_standard(share), share);
      sort_pairs(share.exclusions);
    }
    assign_types();
    for (Share& share : shares_) add_to_table(share);
    read_settings();
  }

 private:
  std::vector<Node> particles_of(Node force) const {
    const Node list = force.child("Particles");
    std::vector<Node> particles(list.begin(), list.end());
    if (particles.size() != top_.atoms.size()) {
      xml_.fail(force, fmt::format("this force has {} particles, but the System has {}",
                                   particles.size(), top_.atoms.size()));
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

  std::vector<CustomPairs::Kind> read_standard(Share& share) {
    const Node force = share.force, list = force.child("Exceptions");
    if (!force.attribute("includeDirectSpace").as_bool(true)) {
      xml_.fail(force, "Roil can't compute a NonbondedForce without its direct space");
    }
    std::vector<CustomPairs::Kind> kinds;
    for (const auto [charge, sigma, epsilon] :
         with_offsets(force, particles_of(force), "ParticleOffsets", "particle")) {
      share.charges.push_back(charge);
      kinds.push_back({epsilon == 0 ? 0 : sigma, epsilon});
    }
    const std::vector<Node> exceptions(list.begin(), list.end());
    const std::vector<Vec3d> values =
        with_offsets(force, exceptions, "ExceptionOffsets", "exception");
    const bool is_periodic =
        share.is_periodic() && force.attribute("exceptionsUsePeriodic").as_bool();
    for (std::size_t k = 0; k < exceptions.size(); ++k) {
      const auto [charges, sigma, epsilon] = values[k];
      const AtomPair atoms = share.exclusions.emplace_back(system_.atoms_of<2>(exceptions[k]));
      system_.add_pair({atoms, charges, coefficients({sigma, epsilon})}, is_periodic);
    }
    return kinds;
  }

  std::vector<CustomPairs::Kind> read_custom(Share& share) {
    for (const Node pair : share.force.child("Exclusions")) {
      share.exclusions.push_back(system_.atoms_of<2>(pair));
    }
    return share.custom.emplace(system_, share.force).kinds_of(particles_of(share.force));
  }

  static void number_kinds(const std::vector<CustomPairs::Kind>& of_particles, Share& share) {
    std::map<CustomPairs::Kind, int> numbers;
    for (const CustomPairs::Kind& kind : of_particles) {
      const auto [place, is_new] = numbers.try_emplace(kind, numbers.size());
      if (is_new) share.kinds.push_back(kind);
      share.kind_of.push_back(place->second);
    }
  }

  /// Particles that are alike in every force are of one type.
  void assign_types() {
    std::map<std::vector<int>, int> types;
    for (std::size_t i = 0; i < top_.atoms.size(); ++i) {
      std::vector<int> kinds;
      kinds.reserve(shares_.size());
      for (const Share& share : shares_) kinds.push_back(share.kind_of[i]);
      const auto [type, is_new] = types.try_emplace(kinds, types.size());
      if (is_new) examples_.push_back(i);
      top_.atoms[i].type = type->second;
    }
    xml_.place(shares_[0].force)
        .require_at_most(types.size(), limits::atom_types, "kinds of particle");
    top_.type_count = static_cast<int>(types.size());
    top_.lennard_jones.assign(types.size() * types.size(), {});
  }

  void add_to_table(Share& share) {
    const std::size_t count = share.kinds.size();
    std::vector<PairEnergy> own(count * count);
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        const CustomPairs::Kind &u = share.kinds[a], &v = share.kinds[b];
        own[a * count + b] = own[b * count + a] =
            share.custom
                ? share.custom->between(u, v)
                : PairEnergy{coefficients(mix({u[0], u[1]}, {v[0], v[1]}, Mixing::arithmetic))};
      }
    }
    auto sum = top_.lennard_jones.begin();
    for (const std::size_t i : examples_) {
      for (const std::size_t j : examples_) {
        const LennardJones part = own[share.kind_of[i] * count + share.kind_of[j]].lennard_jones;
        share.has_lennard_jones = share.has_lennard_jones || part.c6 != 0 || part.c12 != 0;
        *sum = {sum->c6 + part.c6, sum->c12 + part.c12};
        ++sum;
      }
    }
    if (std::ranges::any_of(own, [](const PairEnergy& pair) { return pair.coulomb != 0; })) {
      find_charges(own, share);
    }
  }

  /// A custom force's terms in 1/r are those of charges if they are products, and are not cut off.
  void find_charges(const std::vector<PairEnergy>& table, Share& share) const {
    const std::size_t count = share.kinds.size();
    const auto product = [&](std::size_t a, std::size_t b) {
      return table[a * count + b].coulomb / top_.coulomb_constant;
    };
    std::size_t largest = 0;
    for (std::size_t a = 0; a < count; ++a) {
      if (product(a, a) > product(largest, largest)) largest = a;
    }
    if (share.method != no_cutoff || product(largest, largest) <= 0) {
      system_.refuse_expression(share.force);
    }
    // The energy leaves the common sign open, and the parameter of this size tells it.
    double charge = std::sqrt(product(largest, largest));
    const auto is_opposite = [&](double value) { return std::abs(value + charge) < 1e-4 * charge; };
    if (std::ranges::any_of(share.kinds[largest], is_opposite)) charge = -charge;
    for (std::size_t k = 0; k < table.size(); ++k) {
      const double expected = product(k / count, largest) * product(k % count, largest);
      if (std::abs(product(k / count, k % count) * charge * charge - expected) >
          1e-9 * std::abs(expected)) {
        system_.refuse_expression(share.force);
      }
    }
    for (const int kind : share.kind_of) share.charges.push_back(product(kind, largest) / charge);
  }

  /// The force with the charges says how they are summed, and those with Lennard-Jones terms say
  /// how these end.
  void read_settings() {
    const auto charged = std::ranges::find_if(shares_, &Share::has_charges);
    const auto dispersive = std::ranges::find_if(shares_, &Share::has_lennard_jones);
    const bool acts = charged != shares_.end() || dispersive != shares_.end();
    const Share& main = charged != shares_.end() ? *charged : acts ? *dispersive : shares_[0];
    if (!acts && !main.is_periodic()) return;
    for (const Share& share : shares_) {
      if (share.has_charges() || share.has_lennard_jones) require_fit(share, main);
      if (share.has_lennard_jones && range_of(share) != range_of(*dispersive)) {
        xml_.fail(share.force,
                  "its cutoff, switch or long-range correction differs from that of the "
                  "Lennard-Jones terms in an earlier force");
      }
    }
    top_.exclusions = main.exclusions;
    for (std::size_t i = 0; i < main.charges.size(); ++i) top_.atoms[i].charge = main.charges[i];

    StatedForces& stated = system_.result.forces;
    stated.method = StatedForces::Method::no_cutoff;
    if (main.method == no_cutoff) return;
    top_.built_in_box = stated.is_periodic = main.is_periodic();
    if (stated.is_periodic) stated.box = xml_.box();
    std::tie(stated.cutoff, stated.switch_from, stated.dispersion_correction) =
        range_of(dispersive != shares_.end() ? *dispersive : main);
    stated.method =
        main.method >= ewald ? StatedForces::Method::pme : StatedForces::Method::reaction_field;
    if (main.method >= ewald) {
      stated.ewald_tolerance = xml_.real(main.force, "ewaldTolerance");
    } else if (!main.custom) {
      stated.dielectric = xml_.real(main.force, "rfDielectric");
    }
  }

  void require_fit(const Share& share, const Share& main) const {
    const auto require = [&](bool holds, std::string_view cause) {
      if (!holds) xml_.fail(share.force, cause);
    };
    require(share.method != lj_pme, "Roil can't compute 'LJPME'");
    if (&share == &main) return;
    require(!share.has_charges(),
            "Roil can't compute charges in a second force, which don't see those of the first");
    require(share.exclusions == main.exclusions,
            "its exclusions differ from those of another nonbonded force");
    require(
        std::min<int>(share.method, cutoff_periodic) == std::min<int>(main.method, cutoff_periodic),
        "it is not cut off or periodic as another nonbonded force is");
    // An Ewald sum is the same at any cutoff.
    require(main.method == no_cutoff || main.method >= ewald ||
                xml_.real(share.force, "cutoff") == xml_.real(main.force, "cutoff"),
            "its cutoff differs from that of another nonbonded force");
  }

  /// The cutoff, the start of the switch, and whether the tail is added.
  std::tuple<double, std::optional<double>, bool> range_of(const Share& share) const {
    if (share.method == no_cutoff) return {};
    const Node force = share.force;
    const bool switches = force.attribute("useSwitchingFunction").as_bool();
    const bool corrects = share.custom ? force.attribute("useLongRangeCorrection").as_bool()
                                       : force.attribute("dispersionCorrection").as_bool(true);
    return {xml_.real(force, "cutoff"),
            switches ? std::optional(xml_.real(force, "switchingDistance")) : std::nullopt,
            corrects && share.is_periodic()};
  }

  SystemReader& system_;
  const XmlFile& xml_;
  Topology& top_;
  std::vector<Share> shares_;
  std::vector<std::size_t> examples_;  ///< A particle of each type.
};

}  // namespace

void read_nonbonded(SystemReader& system, const std::vector<Node>& forces) {
  NonbondedReader(system).read(forces);
}

}  // namespace roil::openmm
