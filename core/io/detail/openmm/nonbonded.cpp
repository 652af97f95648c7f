#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include <fmt/core.h>

#include "roil/io/detail/openmm/xml.hpp"

namespace roil::openmm {
namespace {

/// One force's share of the Lennard-Jones terms.
struct Share {
  using Kind = std::array<double, 2>;
  std::vector<Kind> kinds;  ///< The parameters of each particle.
  std::function<LennardJones(Kind, Kind)> between;
};

/// For kinds that are a sigma and an epsilon.
Share mixed_by(Mixing rule) {
  return {{}, [rule](Share::Kind a, Share::Kind b) {
            return coefficients(mix({a[0], a[1]}, {b[0], b[1]}, rule));
          }};
}

/// The values of OpenMM's `NonbondedMethod`.
enum Method { no_cutoff, cutoff_nonperiodic, cutoff_periodic, ewald, pme, lj_pme };

class NonbondedReader {
 public:
  NonbondedReader(SystemReader& system, Node force)
      : system_(system), xml_(system.xml), top_(system.result.topology), force_(force) {
    read_settings();
    if (force.child("ParticleOffsets").first_child() ||
        force.child("ExceptionOffsets").first_child()) {
      xml_.fail(force, "Roil can't compute the parameter offsets of a NonbondedForce");
    }
    Share share = mixed_by(Mixing::arithmetic);
    for (const Node particle : particles_of(force)) {
      top_.atoms[share.kinds.size()].charge = xml_.real(particle, "q");
      const double epsilon = xml_.real(particle, "eps");
      share.kinds.push_back({epsilon == 0 ? 0 : xml_.real(particle, "sig"), epsilon});
      has_own_dispersion_ = has_own_dispersion_ || epsilon != 0;
    }
    shares_.push_back(share);
    for (const Node exception : force.child("Exceptions")) {
      const ScaledPair pair{
          system.atoms_of<2>(exception), xml_.real(exception, "q"),
          coefficients({xml_.real(exception, "sig"), xml_.real(exception, "eps")})};
      top_.exclusions.push_back(pair.atoms);
      if (pair.charge_product != 0 || pair.lennard_jones.c12 != 0)
        top_.scaled_pairs.push_back(pair);
    }
    sort_pairs(top_.exclusions);
  }

  void add_custom_nonbonded(Node force) {
    shares_.push_back(read_share(force));
    if (force.child("InteractionGroups").first_child()) {
      xml_.fail(force, "Roil can't compute interaction groups");
    }
    std::vector<AtomPair> exclusions;
    for (const Node pair : force.child("Exclusions"))
      exclusions.push_back(system_.atoms_of<2>(pair));
    sort_pairs(exclusions);
    if (exclusions != top_.exclusions) {
      xml_.fail(force, "its exclusions differ from the exceptions of the NonbondedForce");
    }
    StatedForces& stated = system_.result.forces;
    const bool is_cut = xml_.index(force, "method", 3) != no_cutoff;
    if (is_cut != stated.cutoff.has_value() ||
        (is_cut && xml_.real(force, "cutoff") != stated.cutoff)) {
      xml_.fail(force, "its cutoff differs from that of the NonbondedForce");
    }
    if (!is_cut) return;
    const bool corrects = force.attribute("useLongRangeCorrection").as_bool();
    if (has_own_dispersion_ &&
        (switch_of(force) != stated.switch_from || corrects != stated.dispersion_correction)) {
      xml_.fail(force, "its switch or its long-range correction differs from the NonbondedForce's");
    }
    stated.switch_from = switch_of(force);
    stated.dispersion_correction = corrects;
    has_own_dispersion_ = true;
  }

  /// 1-4 terms that don't fit an exception.
  void add_custom_bonds(Node force) {
    const std::string energy = SystemReader::expression(force);
    constexpr std::string_view usual = "*epsilon*((sigma/r)^12-(sigma/r)^6)";
    const bool by_sigma = energy.ends_with(usual);
    if (!by_sigma && energy != "-C/r^6+A/r^12") system_.refuse_expression(force);
    const std::string factor = by_sigma ? energy.substr(0, energy.size() - usual.size()) : "4";
    if (factor.empty() || factor.find_first_not_of("0123456789.") != std::string::npos) {
      system_.refuse_expression(force);
    }
    const double scale = xml_.place(force).real(factor) / 4;
    const std::string first =
        system_.parameter(force, "PerBondParameters", by_sigma ? "sigma" : "C");
    const std::string second =
        system_.parameter(force, "PerBondParameters", by_sigma ? "epsilon" : "A");
    for (const Node bond : force.child("Bonds")) {
      AtomPair atoms = system_.atoms_of<2>(bond);
      std::sort(atoms.begin(), atoms.end());
      if (!std::binary_search(top_.exclusions.begin(), top_.exclusions.end(), atoms)) {
        xml_.fail(bond, "Roil computes such a pair only where it is an exception too");
      }
      const double u = xml_.real(bond, first), v = xml_.real(bond, second);
      top_.scaled_pairs.push_back(
          {atoms, 0, by_sigma ? coefficients({u, v * scale}) : LennardJones{u, v}});
    }
  }

  /// Particles that are alike in every force are of one type.
  void assign_types() {
    std::map<std::vector<Share::Kind>, int> types;
    std::vector<std::size_t> examples;
    for (std::size_t i = 0; i < top_.atoms.size(); ++i) {
      std::vector<Share::Kind> kinds;
      for (const Share& share : shares_) kinds.push_back(share.kinds[i]);
      const auto [type, is_new] = types.try_emplace(kinds, types.size());
      if (is_new) examples.push_back(i);
      if (examples.size() > limits::atom_types)
        xml_.place(force_).require_at_most(examples.size(), limits::atom_types,
                                           "kinds of particle");
      top_.atoms[i].type = type->second;
    }
    top_.type_count = static_cast<int>(examples.size());
    top_.lennard_jones.clear();
    for (const std::size_t i : examples) {
      for (const std::size_t j : examples) {
        LennardJones& sum = top_.lennard_jones.emplace_back();
        for (const Share& share : shares_) {
          const LennardJones part = share.between(share.kinds[i], share.kinds[j]);
          sum = {sum.c6 + part.c6, sum.c12 + part.c12};
        }
      }
    }
  }

 private:
  std::optional<double> switch_of(Node force) const {
    if (!force.attribute("useSwitchingFunction").as_bool()) return std::nullopt;
    return xml_.real(force, "switchingDistance");
  }

  void read_settings() {
    StatedForces& stated = system_.result.forces;
    const int method = xml_.index(force_, "method", lj_pme + 1);
    if (method == lj_pme) xml_.fail(force_, "Roil can't compute 'LJPME'");
    if (!force_.attribute("includeDirectSpace").as_bool(true)) {
      xml_.fail(force_, "Roil can't compute a NonbondedForce without its direct space");
    }
    stated.method = StatedForces::Method::no_cutoff;
    if (method == no_cutoff) return;
    top_.built_in_box = stated.is_periodic = method != cutoff_nonperiodic;
    if (stated.is_periodic) stated.box = xml_.box();
    stated.cutoff = xml_.real(force_, "cutoff");
    stated.switch_from = switch_of(force_);
    stated.dispersion_correction = force_.attribute("dispersionCorrection").as_bool(true);
    if (method == cutoff_periodic || method == cutoff_nonperiodic) {
      stated.method = StatedForces::Method::reaction_field;
      stated.dielectric = xml_.real(force_, "rfDielectric");
    } else {
      stated.method = StatedForces::Method::pme;
      stated.ewald_tolerance = xml_.real(force_, "ewaldTolerance");
    }
  }

  std::vector<Node> particles_of(Node force) const {
    const Node list = force.child("Particles");
    std::vector<Node> particles(list.begin(), list.end());
    if (particles.size() != top_.atoms.size()) {
      xml_.fail(force, fmt::format("this force has {} particles, but the System has {}",
                                   particles.size(), top_.atoms.size()));
    }
    return particles;
  }

  /// A square, symmetric table by two types.
  std::vector<double> read_table(Node force, const char* name, std::size_t& size) const {
    const Node function = force.child("Functions").find_child_by_attribute("name", name);
    if (std::string_view(function.attribute("type").value()) != "Discrete2DFunction") {
      xml_.fail(force, fmt::format("expected a Discrete2DFunction named '{}'", name));
    }
    std::vector<double> values;
    for (const Node value : function.child("Values")) values.push_back(xml_.real(value, "v"));
    if (size == 0) size = function.attribute("xsize").as_uint();
    if (values.size() != size * size)
      xml_.fail(function, fmt::format("expected {} values", size * size));
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double mirrored = values[k % size * size + k / size];
      if (std::abs(values[k] - mirrored) > 1e-9 * std::abs(mirrored)) {
        xml_.fail(function, "the table is not symmetric");
      }
    }
    return values;
  }

  Share read_mixed(Node force, Mixing rule) const {
    const std::string sigma = system_.parameter(force, "PerParticleParameters", "sigma");
    const std::string epsilon = system_.parameter(force, "PerParticleParameters", "epsilon");
    Share share = mixed_by(rule);
    for (const Node particle : particles_of(force)) {
      share.kinds.push_back({xml_.real(particle, sigma), xml_.real(particle, epsilon)});
    }
    return share;
  }

  /// The forms are those that the readers of OpenMM and ParmEd write, and the usual one for OPLS.
  Share read_share(Node force) const {
    const std::string energy = SystemReader::expression(force);
    const std::string lookup = ";a=acoef(type1,type2);b=bcoef(type1,type2)";
    const bool has_roots = energy == "(a/r6)^2-b/r6;r6=r^6" + lookup ||
                           energy == "(a/r6)^2-b/r6;r6=r2*r2*r2;r2=r^2" + lookup;
    Share share;
    if (has_roots || energy == "acoef(type1,type2)/r^12-bcoef(type1,type2)/r^6") {
      std::size_t size = 0;
      const auto a = read_table(force, "acoef", size), b = read_table(force, "bcoef", size);
      const std::string type = system_.parameter(force, "PerParticleParameters", "type");
      for (const Node particle : particles_of(force)) {
        share.kinds.push_back({static_cast<double>(xml_.index(particle, type, size))});
      }
      share.between = [=](Share::Kind i, Share::Kind j) {
        const auto k = static_cast<std::size_t>(std::min(i[0], j[0]) * size + std::max(i[0], j[0]));
        return LennardJones{b[k], has_roots ? a[k] * a[k] : a[k]};
      };
      return share;
    }
    const std::string plain = "4*epsilon*((sigma/r)^12-(sigma/r)^6);sigma=";
    const std::string depth = ";epsilon=sqrt(epsilon1*epsilon2)";
    if (energy == plain + "sqrt(sigma1*sigma2)" + depth)
      return read_mixed(force, Mixing::geometric);
    if (energy == plain + "0.5*(sigma1+sigma2)" + depth)
      return read_mixed(force, Mixing::arithmetic);
    const bool by_sigma = energy ==
                          "epsilon1*epsilon2*(sigr6^2-sigr6);sigr6=sigr2*sigr2*sigr2;"
                          "sigr2=(sigc/r)^2;sigc=sigma1*sigma2";
    if (!by_sigma && energy != "A1*A2/r^12-C1*C2/r^6") system_.refuse_expression(force);
    const std::string first =
        system_.parameter(force, "PerParticleParameters", by_sigma ? "sigma" : "C");
    const std::string second =
        system_.parameter(force, "PerParticleParameters", by_sigma ? "epsilon" : "A");
    for (const Node particle : particles_of(force)) {
      const double u = xml_.real(particle, first), v = xml_.real(particle, second);
      share.kinds.push_back(by_sigma ? Share::Kind{v * std::pow(u, 6), v * std::pow(u, 12)}
                                     : Share::Kind{u, v});
    }
    share.between = [](Share::Kind i, Share::Kind j) {
      return LennardJones{i[0] * j[0], i[1] * j[1]};
    };
    return share;
  }

  SystemReader& system_;
  const XmlFile& xml_;
  Topology& top_;
  Node force_;
  std::vector<Share> shares_;
  bool has_own_dispersion_ = false;
};

}  // namespace

void read_nonbonded(SystemReader& system, const std::vector<Node>& forces) {
  const auto is = [](Node force, std::string_view type) {
    return force.attribute("type").value() == type;
  };
  const auto standard = std::find_if(forces.begin(), forces.end(),
                                     [&](Node force) { return is(force, "NonbondedForce"); });
  if (standard == forces.end()) system.refuse_expression(forces.front());
  NonbondedReader reader(system, *standard);
  for (const Node force : forces) {
    if (is(force, "CustomNonbondedForce")) {
      reader.add_custom_nonbonded(force);
    } else if (is(force, "CustomBondForce")) {
      reader.add_custom_bonds(force);
    } else if (force != *standard) {
      system.xml.fail(force, "Roil can't compute a second NonbondedForce");
    }
  }
  reader.assign_types();
}

}  // namespace roil::openmm
