#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <span>

#include "roil/device/parallel_for.hpp"
#include "roil/md/constraints/update_groups.hpp"

namespace roil::md {
namespace {

Geometry geometry_of(const Topology& topology, const ConstraintGroup& group) {
  const auto& lengths = group.lengths;
  if (group.water) {
    return Water::geometry(topology.atoms[group.atoms[0]].mass, topology.atoms[group.atoms[1]].mass,
                           lengths[0], lengths[2]);
  }
  return {{square(lengths[0]), square(lengths[1]), square(lengths[2]), square(lengths[3])}};
}

/// Takes a site in the water's plane out of `sites`, which are keyed by their first parent.
std::optional<VirtualSite> take_rider(const ConstraintGroup& water,
                                      std::multimap<int, VirtualSite>& sites) {
  const std::array parents{water.atoms[0], water.atoms[1], water.atoms[2]};
  for (auto [entry, end] = sites.equal_range(parents[0]); entry != end; ++entry) {
    const VirtualSite site = entry->second;
    if (site.parents != parents || site.c != 0) continue;
    sites.erase(entry);
    return site;
  }
  return std::nullopt;
}

/// Orders the groups by kind, and then by their first atom's block. A kind's gap stays at its end.
struct KeyGroups {
  Concatenation<GroupsView::kind_count> kinds;
  const Group* groups;
  const int* slot_of;
  int blocks;
  std::uint32_t* keys;
  int* places;

  ROIL_HD void operator()(int index) const {
    int kind = 0;
    for (int k = 1; k < GroupsView::kind_count; ++k) kind += index >= kinds.begin[k];
    const int id = groups[index].atoms[0];
    keys[index] = kind * (blocks + 1) + (id == no_atom ? blocks : slot_of[id] / block_size);
    places[index] = index;
  }
};

struct PlaceGroups {
  const Group* by_id;
  const int *sorted_places, *slot_of;
  Group* by_slot;

  ROIL_HD void operator()(int index) const {
    Group group = by_id[sorted_places[index]];
    for (int& atom : group.atoms) atom = atom == no_atom ? no_atom : slot_of[atom];
    by_slot[index] = group;
  }
};

}  // namespace

GroupTable::GroupTable(const Topology& topology, const std::vector<int>& frozen) : geometries(1) {
  std::array<std::vector<Group>, GroupsView::kind_count> by_kind;
  std::vector<bool> grouped(topology.atoms.size()), held(topology.atoms.size());
  std::multimap<int, VirtualSite> sites;
  for (const VirtualSite& site : topology.virtual_sites) {
    grouped[site.atom] = true;
    sites.emplace(site.parents[0], site);
  }
  for (const int atom : frozen) held[atom] = true;
  using Parameters = std::array<double, sizeof(Geometry) / sizeof(double)>;
  std::map<Parameters, int> known;
  for (const ConstraintGroup& source : topology.constraints) {
    const std::span atoms(source.atoms.data(), source.size);
    if (std::ranges::any_of(atoms, [&](int atom) { return held[atom]; })) {
      for (const int atom : atoms) held[atom] = true;
      continue;
    }
    Geometry geometry = geometry_of(topology, source);
    Group group;
    std::ranges::copy(atoms, group.atoms);
    if (const auto site = source.water ? take_rider(source, sites) : std::nullopt) {
      riding_sites.push_back(*site);
      group.atoms[Group::rider] = site->atom;
      geometry.site[0] = site->a;
      geometry.site[1] = site->b;
    }
    const auto [entry, is_new] =
        known.emplace(std::bit_cast<Parameters>(geometry), geometries.size());
    if (is_new) geometries.push_back(geometry);
    group.geometry = entry->second;
    for (const int atom : atoms) grouped[atom] = true;
    by_kind[source.water ? GroupsView::water_kind : ConstraintGroup::max_atoms - source.size]
        .push_back(group);
    degrees_of_freedom += 3 * source.size - (source.water ? Water::links : source.size - 1);
  }
  for (const auto& [parent, site] : sites) loose_sites.push_back(site);
  for (int id = 0; id < static_cast<int>(grouped.size()); ++id) {
    if (grouped[id]) continue;
    by_kind[GroupsView::single_kind]
        .emplace_back(Group{.geometry = held[id] ? Group::frozen : 0})
        .atoms[0] = id;
    degrees_of_freedom += held[id] ? 0 : 3;
  }
  for (int kind = 0; kind < GroupsView::kind_count; ++kind) {
    kinds.append(kind, static_cast<int>(by_kind[kind].size()));
    groups.resize(kinds.begin[kind]);
    groups.insert(groups.end(), by_kind[kind].begin(), by_kind[kind].end());
  }
}

Groups::Groups(Stream& stream, const GroupTable& table)
    : kinds_(table.kinds),
      by_id_(stream, table.groups),
      by_slot_(stream, by_id_.size()),
      geometries_(stream, table.geometries),
      keys_(stream, by_id_.size()),
      sorted_keys_(stream, by_id_.size()),
      places_(stream, by_id_.size()),
      sorted_places_(stream, by_id_.size()) {}

void Groups::place(Stream& stream, SortAndScan& algorithms, const int* slot_of, int slots) {
  const int blocks = slots / block_size;
  parallel_for(stream, "key groups", kinds_.total,
               KeyGroups{kinds_, by_id_.data(), slot_of, blocks, keys_.data(), places_.data()});
  algorithms.sort_pairs(stream, keys_.data(), places_.data(), sorted_keys_.data(),
                        sorted_places_.data(), kinds_.total,
                        std::bit_width<unsigned>(GroupsView::kind_count * (blocks + 1)));
  parallel_for(stream, "place groups", kinds_.total,
               PlaceGroups{by_id_.data(), sorted_places_.data(), slot_of, by_slot_.data()});
}

}  // namespace roil::md
