#include "roil/model/molecules/analysis/selected_molecules.hpp"

#include "roil/model/molecules/molecules.hpp"

namespace roil::analysis {

SelectedMolecules::SelectedMolecules(const Topology& topology, const std::vector<int>& atoms) {
  const Molecules molecules(topology);
  molecules_.resize(molecules.count());
  for (const int atom : atoms) {
    const double mass = topology.atoms[atom].mass;
    if (mass > 0) molecules_[molecules.of_atoms()[atom]].push_back({atom, mass});
  }
  std::erase_if(molecules_, [](const std::vector<Member>& molecule) { return molecule.empty(); });
  for (std::vector<Member>& molecule : molecules_) {
    double mass = 0;
    for (const Member& member : molecule) mass += member.mass_fraction;
    for (Member& member : molecule) member.mass_fraction /= mass;
  }
}

std::vector<Vec3d> SelectedMolecules::centres_of_mass(const Frame& frame) const {
  std::vector<Vec3d> centres(molecules_.size());
  for (std::size_t i = 0; i < molecules_.size(); ++i) {
    for (const auto& [atom, mass_fraction] : molecules_[i])
      centres[i] += mass_fraction * frame.positions[atom];
  }
  return centres;
}

SelectedMolecules::Size SelectedMolecules::size(const Frame& frame) const {
  const std::vector<Vec3d>&positions = frame.positions, centres = centres_of_mass(frame);
  double gyration = 0, end_to_end = 0;
  for (std::size_t i = 0; i < molecules_.size(); ++i) {
    const std::vector<Member>& molecule = molecules_[i];
    for (const auto& [atom, mass_fraction] : molecule) {
      gyration += mass_fraction * norm_squared(positions[atom] - centres[i]);
    }
    end_to_end += norm_squared(positions[molecule.back().atom] - positions[molecule.front().atom]);
  }
  return {gyration / molecules_.size(), end_to_end / molecules_.size()};
}

}  // namespace roil::analysis
