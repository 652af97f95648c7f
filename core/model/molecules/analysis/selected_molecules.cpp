#include "roil/model/molecules/analysis/selected_molecules.hpp"

#include "roil/model/molecules/molecules.hpp"

namespace roil::analysis {

MoleculeParts::MoleculeParts(const Topology& topology, const std::vector<int>& atoms) {
  const Molecules molecules(topology);
  parts_.resize(molecules.count());
  for (const int atom : atoms) {
    const double mass = topology.atoms[atom].mass;
    if (mass > 0) parts_[molecules.of_atoms()[atom]].push_back({atom, mass});
  }
  std::erase_if(parts_, [](const std::vector<Member>& part) { return part.empty(); });
  for (std::vector<Member>& part : parts_) {
    double mass = 0;
    for (const Member& member : part) mass += member.share;
    for (Member& member : part) member.share /= mass;
  }
}

std::vector<Vec3d> MoleculeParts::centres_of_mass(const Frame& frame) const {
  std::vector<Vec3d> centres(parts_.size());
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    for (const auto& [atom, share] : parts_[i]) centres[i] += share * frame.positions[atom];
  }
  return centres;
}

MoleculeParts::Size MoleculeParts::size(const Frame& frame) const {
  const std::vector<Vec3d>&positions = frame.positions, centres = centres_of_mass(frame);
  double gyration = 0, end_to_end = 0;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const std::vector<Member>& part = parts_[i];
    for (const auto& [atom, share] : part) {
      gyration += share * norm_squared(positions[atom] - centres[i]);
    }
    end_to_end += norm_squared(positions[part.back().atom] - positions[part.front().atom]);
  }
  return {gyration / parts_.size(), end_to_end / parts_.size()};
}

}  // namespace roil::analysis
