#include "roil/md/constraints/networks.hpp"

#include <algorithm>
#include <functional>

#include "roil/model/molecules/constraints/networks.hpp"

namespace roil::md {

NetworkTable::NetworkTable(const Topology& topology, std::vector<bool>& is_frozen) {
  std::vector<std::vector<int>> networks = constraint_networks(topology);
  if (networks.empty()) return;
  std::ranges::stable_sort(networks, std::greater{}, [](const auto& list) { return list.size(); });

  std::vector<int> network_of(topology.atoms.size()), place_of(topology.atoms.size());
  for (int network = 0; network < std::ssize(networks); ++network) {
    int place = 0;
    for (const int id : networks[network]) network_of[id] = network, place_of[id] = place++;
  }
  std::vector<std::vector<NetworkConstraint>> by_network(networks.size());
  for (const FixedDistance& fixed : topology.coupled_constraints) {
    const auto [from, to] = fixed.atoms;
    by_network[network_of[from]].push_back(
        {place_of[from], place_of[to], fixed.length * fixed.length});
  }

  for (std::size_t network = 0; network < networks.size(); ++network) {
    const std::vector<int>& atoms = networks[network];
    if (std::ranges::any_of(atoms, [&](int id) { return bool{is_frozen[id]}; })) {
      for (const int id : atoms) is_frozen[id] = true;
      continue;
    }
    const std::vector<NetworkConstraint>& own = by_network[network];
    ranges.push_back({static_cast<int>(ids.size()), static_cast<int>(atoms.size()),
                      static_cast<int>(constraints.size()), static_cast<int>(own.size())});
    ids.insert(ids.end(), atoms.begin(), atoms.end());
    for (const int id : atoms) inverse_mass.push_back(1 / topology.atoms[id].mass);
    constraints.insert(constraints.end(), own.begin(), own.end());
    add_ends_and_couplings(ranges.back());
  }
}

void NetworkTable::add_ends_and_couplings(NetworkRange& range) {
  std::vector<std::vector<ConstraintEnd>> by_atom(range.atoms);
  for (int k = 0; k < range.constraints; ++k) {
    const NetworkConstraint& constraint = constraints[range.first_constraint + k];
    by_atom[constraint.from].push_back({k, inverse_mass[range.first_atom + constraint.from]});
    by_atom[constraint.to].push_back({k, -inverse_mass[range.first_atom + constraint.to]});
  }
  for (const std::vector<ConstraintEnd>& at_atom : by_atom) {
    ends.insert(ends.end(), at_atom.begin(), at_atom.end());
    end_starts.push_back(static_cast<int>(ends.size()));
  }
  range.first_element = static_cast<int>(couplings.size());
  for (int k = 0; k < range.constraints; ++k) {
    const NetworkConstraint& constraint = constraints[range.first_constraint + k];
    int column = 0;
    for (const int atom : {constraint.from, constraint.to}) {
      for (const ConstraintEnd& end : by_atom[atom]) {
        if (end.constraint == k) continue;
        range.width = std::max(range.width, column + 1);
        couplings.resize(range.first_element + range.width * range.constraints);
        couplings[range.first_element + column++ * range.constraints + k] = {
            end.constraint, atom == constraint.from ? end.weight : -end.weight};
      }
    }
  }
}

template <class Real>
Networks<Real>::Networks(Stream& stream, const NetworkTable& table) {
  if (table.ranges.empty()) return;
  constexpr int most_atoms_for_a_warp = 160;
  const auto is_large = [](NetworkRange range) { return range.atoms > most_atoms_for_a_warp; };
  ranges_ = {stream, table.ranges};
  ids_ = {stream, table.ids};
  end_starts_ = {stream, table.end_starts};
  inverse_mass_ = {stream, table.inverse_mass};
  sums_ = {stream, NetworksView<Real>::max_sums * table.ranges.size()};
  constraints_ = {stream, table.constraints};
  ends_ = {stream, table.ends};
  couplings_ = {stream, table.couplings};
  directions_ = {stream, table.constraints.size()};
  work_ = {stream, NetworksView<Real>::solver_arrays * table.constraints.size()};
  matrix_ = {stream, table.couplings.size()};
  vectors_ = {stream, NetworksView<Real>::max_vectors * table.ids.size()};
  view_ = {.count = static_cast<int>(table.ranges.size()),
           .large = static_cast<int>(std::ranges::count_if(table.ranges, is_large)),
           .total_atoms = static_cast<int>(table.ids.size()),
           .ranges = ranges_.data(),
           .ids = ids_.data(),
           .inverse_mass = inverse_mass_.data(),
           .constraints = constraints_.data(),
           .end_starts = end_starts_.data(),
           .ends = ends_.data(),
           .couplings = couplings_.data(),
           .directions = directions_.data(),
           .matrix = matrix_.data(),
           .work = work_.data(),
           .vectors = vectors_.data(),
           .sums = sums_.data()};
  for (const NetworkRange range : table.ranges) {
    int& most = is_large(range) ? view_.most_in_large : view_.most_in_small;
    most = std::max(most, range.constraints);
  }
}

template <class Real>
std::size_t Networks<Real>::bytes(const NetworkTable& table) {
  return table.ids.size() * NetworksView<Real>::max_vectors * sizeof(Vec3d) +
         table.constraints.size() * (sizeof(NetworkConstraint) + sizeof(ConstraintDirection<Real>) +
                                     NetworksView<Real>::solver_arrays * sizeof(Real)) +
         table.ends.size() * sizeof(ConstraintEnd) +
         table.couplings.size() *
             (sizeof(ConstraintCoupling<double>) + sizeof(ConstraintCoupling<Real>));
}

template class Networks<float>;
template class Networks<double>;

}  // namespace roil::md
