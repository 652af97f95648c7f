#include "roil/md/constraints/update_groups.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <span>

namespace roil::md {
namespace {

ConstraintGeometry geometry_of(const Topology& topology, const ConstraintGroup& group) {
  const auto& lengths = group.lengths;
  if (group.water) {
    return SettleWater::geometry(topology.atoms[group.atoms[0]].mass,
                                 topology.atoms[group.atoms[1]].mass, lengths[0], lengths[2]);
  }
  return {{square(lengths[0]), square(lengths[1]), square(lengths[2]), square(lengths[3])}};
}

/// Removes from `sites`, which are keyed by their first parent, a site that lies in the plane of
/// `water`, and returns it.
std::optional<VirtualSite> take_in_plane_site(const ConstraintGroup& water,
                                              std::multimap<int, VirtualSite>& sites) {
  const std::array parents{water.atoms[0], water.atoms[1], water.atoms[2]};
  for (auto [entry, end] = sites.equal_range(parents[0]); entry != end; ++entry) {
    const VirtualSite site = entry->second;
    const bool is_in_plane = site.kind == VirtualSite::Kind::linear && site.c == 0;
    if (site.parents != parents || !is_in_plane || site.has_further_parents()) continue;
    sites.erase(entry);
    return site;
  }
  return std::nullopt;
}

}  // namespace

UpdateGroupTable::UpdateGroupTable(const Topology& topology, const std::vector<int>& frozen)
    : geometries(1) {
  std::array<std::vector<UpdateGroup>, UpdateGroupsView::kind_count> by_kind;
  std::vector<bool> grouped(topology.atoms.size()), is_frozen(topology.atoms.size());
  std::multimap<int, VirtualSite> sites;
  for (const VirtualSite& site : topology.virtual_sites) {
    grouped[site.atom] = true;
    sites.emplace(site.parents[0], site);
  }
  for (const int atom : frozen) is_frozen[atom] = true;
  networks = {topology, is_frozen};
  for (const int atom : networks.ids) grouped[atom] = true;
  degrees_of_freedom = static_cast<int>(3 * networks.ids.size() - networks.constraints.size());
  using Parameters = std::array<double, sizeof(ConstraintGeometry) / sizeof(double)>;
  std::map<Parameters, int> geometry_indices;
  for (const ConstraintGroup& source : topology.constraints) {
    const std::span atoms(source.atoms.data(), source.size);
    if (std::ranges::any_of(atoms, [&](int atom) { return is_frozen[atom]; })) {
      for (const int atom : atoms) is_frozen[atom] = true;
      continue;
    }
    ConstraintGeometry geometry = geometry_of(topology, source);
    UpdateGroup group;
    std::ranges::copy(atoms, group.atoms);
    if (const auto site = source.water ? take_in_plane_site(source, sites) : std::nullopt) {
      water_sites.push_back(*site);
      group.atoms[UpdateGroup::virtual_site] = site->atom;
      geometry.site[0] = site->a;
      geometry.site[1] = site->b;
    }
    const auto [entry, is_new] =
        geometry_indices.emplace(std::bit_cast<Parameters>(geometry), geometries.size());
    if (is_new) geometries.push_back(geometry);
    group.geometry = entry->second;
    for (const int atom : atoms) grouped[atom] = true;
    by_kind[source.water ? UpdateGroupsView::water_kind : ConstraintGroup::max_atoms - source.size]
        .push_back(group);
    degrees_of_freedom +=
        3 * source.size - (source.water ? SettleWater::constraint_count : source.size - 1);
  }
  std::vector<bool> is_standalone(topology.atoms.size());
  for (const auto& [parent, site] : sites) is_standalone[site.atom] = true;
  for (const VirtualSite& site : topology.virtual_sites) {
    if (is_standalone[site.atom]) standalone_sites.push_back(site);
  }
  for (int id = 0; id < static_cast<int>(grouped.size()); ++id) {
    if (grouped[id]) continue;
    by_kind[UpdateGroupsView::single_kind]
        .emplace_back(UpdateGroup{.geometry = is_frozen[id] ? UpdateGroup::frozen : 0})
        .atoms[0] = id;
    degrees_of_freedom += is_frozen[id] ? 0 : 3;
  }
  for (int kind = 0; kind < UpdateGroupsView::kind_count; ++kind) {
    kinds.append(kind, static_cast<int>(by_kind[kind].size()));
    groups.resize(kinds.begin[kind]);
    groups.insert(groups.end(), by_kind[kind].begin(), by_kind[kind].end());
  }
}

}  // namespace roil::md
