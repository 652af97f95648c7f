#include "roil/model/molecules/alchemy/boresch.hpp"

#include <cmath>
#include <map>
#include <numbers>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/molecules/alchemy/perturbed_terms.hpp"
#include "roil/model/molecules/describe.hpp"

namespace roil {
namespace {

/// Where each of the six coordinates starts in the chain, and how many atoms it has.
constexpr std::array<std::array<int, 2>, 6> boresch_spans{
    {{2, 2}, {1, 3}, {2, 3}, {0, 4}, {1, 4}, {2, 4}}};

/// The five steps along the chain.
std::array<Vec3d, 5> chain_links(const std::array<int, 6>& atoms, const Frame& frame) {
  std::array<Vec3d, 5> links{};
  for (int k = 0; k < 5; ++k) {
    links[k] = frame.positions[atoms[k + 1]] - frame.positions[atoms[k]];
    if (frame.box) links[k] = frame.box->minimum_image(links[k]);
  }
  return links;
}

double angle_between_links(Vec3d in, Vec3d out) {
  return std::atan2(norm(cross(in, out)), -dot(in, out));
}

double dihedral_of_links(Vec3d first, Vec3d axis, Vec3d last) {
  return std::atan2(norm(axis) * dot(first, cross(axis, last)),
                    dot(cross(first, axis), cross(axis, last)));
}

struct SwitchedSpring {
  double k, target;
};

/// The harmonic terms that one state lacks, by their atoms in both directions.
std::map<std::vector<int>, SwitchedSpring> switched_springs(
    const std::vector<PerturbedTerm>& terms) {
  std::map<std::vector<int>, SwitchedSpring> springs;
  for (const PerturbedTerm& term : terms) {
    const auto& [a, b] = term.parameters;
    if ((a[0] == 0) == (b[0] == 0)) continue;
    const PerturbedTerm::Parameters& on = a[0] == 0 ? b : a;
    int size = 0;
    if (is_kind<HarmonicBond>(term) || (is_kind<FlatBottomedBond>(term) && on[1] == on[2]))
      size = 2;
    if (is_kind<HarmonicAngle>(term)) size = 3;
    if (is_kind<HarmonicImproper>(term) || (is_kind<DihedralRestraint>(term) && on[2] == 0))
      size = 4;
    if (size == 0) continue;
    const std::vector<int> atoms(term.atoms.begin(), term.atoms.begin() + size);
    springs[atoms] = springs[{atoms.rbegin(), atoms.rend()}] = {on[0], on[1]};
  }
  return springs;
}

}  // namespace

std::array<double, 6> BoreschRestraints::measure(const Frame& frame) const {
  const std::array<Vec3d, 5> links = chain_links(atoms, frame);
  std::array<double, 6> values{};
  for (int n = 0; n < 6; ++n) {
    const auto [first, size] = boresch_spans[n];
    const Vec3d* link = &links[first];
    values[n] = size == 2   ? norm(link[0])
                : size == 3 ? angle_between_links(link[0], link[1])
                            : dihedral_of_links(link[0], link[1], link[2]);
  }
  return values;
}

double BoreschRestraints::release_free_energy(double kt, double volume) const {
  using std::numbers::pi;
  double held = targets[0] * targets[0] * std::sin(targets[1]) * std::sin(targets[2]);
  for (const double constant : k) held *= std::sqrt(2 * pi * kt / constant);
  return -kt * std::log(8 * pi * pi * volume / held);
}

std::vector<PerturbedTerm> BoreschRestraints::terms() const {
  std::vector<PerturbedTerm> all;
  const auto add = [&]<class Term>(int n, Term off) {
    std::copy_n(atoms.begin() + boresch_spans[n][0], off.atoms.size(), off.atoms.begin());
    Term on = off;
    on.k = k[n];
    all.emplace_back(perturbed_term(off, on)).is_restraint = true;
  };
  add(0, HarmonicBond{.length = targets[0]});
  for (const int n : {1, 2}) add(n, HarmonicAngle{.angle = targets[n]});
  for (const int n : {3, 4, 5}) add(n, HarmonicImproper{.angle = targets[n]});
  return all;
}

void BoreschRestraints::require_bent(const Topology& topology, const Frame& frame) const {
  constexpr double per_degree = std::numbers::pi / 180, least_bend = 10;
  const auto require = [&](int first, double angle, const char* verb) {
    if (std::sin(angle) >= std::sin(least_bend * per_degree)) return;
    throw InputError(fmt::format(
        "{}, {} and {} {} in a line, at {:.1f} degrees, where the dihedral angles of Boresch "
        "restraints have no value; choose atoms that are at least {} degrees from it",
        describe_atom(topology, atoms[first]), describe_atom(topology, atoms[first + 1]),
        describe_atom(topology, atoms[first + 2]), verb, angle / per_degree, least_bend));
  };
  const std::array<Vec3d, 5> links = chain_links(atoms, frame);
  for (int first = 0; first < 4; ++first)
    require(first, angle_between_links(links[first], links[first + 1]), "lie");
  for (const int first : {1, 2}) require(first, targets[first], "would be held");
}

std::optional<BoreschRestraints> find_boresch_restraints(const std::vector<PerturbedTerm>& terms) {
  const std::map<std::vector<int>, SwitchedSpring> springs = switched_springs(terms);
  // The atoms of a dihedral that goes on from an angle that goes on from `atoms`, if there is one.
  const auto extended = [&](std::vector<int> atoms) {
    while (atoms.size() < 4) {
      const auto next = springs.upper_bound(atoms);
      if (next == springs.end() || next->first.size() != atoms.size() + 1 ||
          !std::equal(atoms.begin(), atoms.end(), next->first.begin())) {
        break;
      }
      atoms = next->first;
    }
    return atoms;
  };
  std::vector<BoreschRestraints> found;
  for (const auto& entry : springs) {
    const std::vector<int>& bond = entry.first;
    if (bond.size() != 2 || bond[0] > bond[1]) continue;
    const std::vector<int> ahead = extended(bond), back = extended({bond[1], bond[0]});
    if (ahead.size() < 4 || back.size() < 4) continue;
    if (!springs.contains({back[2], bond[0], bond[1], ahead[2]})) continue;
    BoreschRestraints& six = found.emplace_back();
    six.atoms = {back[3], back[2], bond[0], bond[1], ahead[2], ahead[3]};
    for (int n = 0; n < 6; ++n) {
      const int* first = &six.atoms[boresch_spans[n][0]];
      const SwitchedSpring spring = springs.at({first, first + boresch_spans[n][1]});
      six.k[n] = spring.k;
      six.targets[n] = spring.target;
    }
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

}  // namespace roil
