#include "roil/model/molecules/prepare/contacts.hpp"

#include <algorithm>
#include <vector>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/cell_list.hpp"

namespace roil {
namespace {

std::vector<int> atoms_without_sites(const Topology& topology, std::size_t atom_count) {
  std::vector<bool> is_site(atom_count);
  for (const VirtualSite& site : topology.virtual_sites) is_site[site.atom] = true;
  std::vector<int> atoms;
  atoms.reserve(atom_count);
  for (int atom = 0; atom < static_cast<int>(atom_count); ++atom) {
    if (!is_site[atom]) atoms.push_back(atom);
  }
  return atoms;
}

}  // namespace

Contacts find_contacts(const Topology& topology, const Frame& frame, double within,
                       Periodic periodic, const std::function<bool(const Contact&)>& filter) {
  const std::vector<Vec3d>& positions = frame.positions;
  const std::vector<int> atoms = atoms_without_sites(topology, positions.size());
  if (atoms.empty()) return {};
  const Adjacency exclusions(positions.size(), topology.exclusions);
  // The minimum-image distance decides. The list wraps the atoms first, and so rounds differently.
  const double range = 1.001 * within;
  // In nm as in reduced units, narrower cells would nearly all be empty.
  constexpr double min_cell_width = 0.25;
  const CellList cell_list(frame, periodic, atoms, range, std::max(range, min_cell_width));
  const CellListView& cells = cell_list.view();

  Contacts contacts;
  for (const int atom : atoms) {
    const auto excluded = exclusions[atom];
    cells.for_each_near(positions[atom], [&](const Neighbor& other) {
      if (other.atom >= atom) return;
      const Vec3d d =
          cells.box.minimum_image(positions[other.atom] - positions[atom], cells.periodic);
      // At half the box's height, a second image can be in range. It is a box vector from `d`.
      if (norm_squared(other.offset - d) > range * range) return;
      const Contact contact{{other.atom, atom}, norm(d)};
      if (contact.distance >= within || std::ranges::count(excluded, other.atom) > 0) return;
      if (filter && !filter(contact)) return;
      ++contacts.count;
      if (!contacts.closest || contact.distance < contacts.closest->distance) {
        contacts.closest = contact;
      }
    });
  }
  return contacts;
}

}  // namespace roil
