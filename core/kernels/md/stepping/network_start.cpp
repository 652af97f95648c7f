#include "roil/md/stepping/network_start.hpp"

#include <algorithm>
#include <span>

#include "roil/md/constraints/network_solver.hpp"
#include "roil/md/system/instability.hpp"

namespace roil::md {
namespace {

/// Calls `work(solver, atoms)` for each network.
template <class Work>
void for_each_network(const System& system, Work work) {
  const NetworkTable& table = system.groups.networks;
  std::vector<ConstraintDirection<double>> directions(table.constraints.size());
  std::vector<ConstraintCoupling<double>> matrix(table.couplings.size());
  std::vector<double> scratch(NetworksView<double>::solver_arrays * table.constraints.size());
  const NetworksView<double> view{.inverse_mass = table.inverse_mass.data(),
                                  .constraints = table.constraints.data(),
                                  .end_starts = table.end_starts.data(),
                                  .ends = table.ends.data(),
                                  .couplings = table.couplings.data(),
                                  .directions = directions.data(),
                                  .matrix = matrix.data(),
                                  .work = scratch.data()};
  for (const NetworkRange range : table.ranges)
    work(NetworkSolver<double>(view, range), table.atoms_of(range));
}

std::vector<Vec3d> values_at(std::span<const int> atoms, const std::vector<Vec3d>& by_id) {
  std::vector<Vec3d> values;
  values.reserve(atoms.size());
  for (const int id : atoms) values.push_back(by_id[id]);
  return values;
}

}  // namespace

void constrain_networks(const System& system, Frame& frame) {
  // A built structure may be far from its lengths, so each round is short and takes new directions.
  constexpr int max_rounds = 500;
  const double longest_move = system.scales.length / 10;
  for_each_network(system, [&](const NetworkSolver<double>& solver, std::span<const int> atoms) {
    for (int round = 0; round < max_rounds; ++round) {
      const std::vector<Vec3d> r = values_at(atoms, frame.positions);
      std::vector<Vec3d> move(atoms.size());
      solver.linearize(r.data());
      if (!solver.improve(r.data(), move.data())) return;
      double length = longest_move;
      for (const Vec3d step : move) length = std::max(length, norm(step));
      for (std::size_t k = 0; k < atoms.size(); ++k)
        frame.positions[atoms[k]] += move[k] * (longest_move / length);
    }
    throw unstable_atom_error(system, frame, 0, atoms.front(),
                              "is in a chain of constraints whose lengths can't all be met");
  });
}

void project_network_velocities(const System& system, const Frame& frame,
                                std::vector<Vec3d>& velocities) {
  for_each_network(system, [&](const NetworkSolver<double>& solver, std::span<const int> atoms) {
    std::vector<Vec3d> v = values_at(atoms, velocities);
    solver.linearize(values_at(atoms, frame.positions).data());
    solver.project(v.data());
    for (std::size_t k = 0; k < atoms.size(); ++k) velocities[atoms[k]] = v[k];
  });
}

}  // namespace roil::md
