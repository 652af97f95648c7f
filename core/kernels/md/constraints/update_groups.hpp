#pragma once

#include <vector>

#include "roil/device/loops/sort_and_scan.hpp"
#include "roil/md/constraints/settle.hpp"
#include "roil/md/state/atoms.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::md {

/// Atoms that one thread moves together. Each but a virtual site is in one, if only by itself.
struct alignas(8) Group {
  /// In place of a single atom's geometry.
  static constexpr int frozen = -1;
  /// Where a water has the virtual site that rides with it, if any.
  static constexpr int rider = Water::size;
  int atoms[ConstraintGroup::max_atoms] = {no_atom, no_atom, no_atom, no_atom, no_atom};
  int geometry = 0;
};

/// Groups are ordered by kind, the slowest first: stars from five atoms down to two, water, and
/// single atoms. Empty groups fill the gaps between the kinds.
struct GroupsView {
  static constexpr int water_kind = 4, single_kind = 5, kind_count = 6;

  Concatenation<kind_count> kinds;
  const Group* groups;
  const Geometry* geometries;

  bool all_single() const { return kinds.count[single_kind] == kinds.total; }

  /// Calls `work(shape, group)` unless `index` is in a gap.
  template <class Work>
  ROIL_INLINE void visit(int index, Work work) const {
    const Group group = groups[index];
    if (kinds.holds(water_kind, index)) return work(Water{}, group);
    if (kinds.holds(single_kind, index)) return work(Star<1>{}, group);
    if (kinds.holds(3, index)) return work(Star<2>{}, group);
    if (kinds.holds(2, index)) return work(Star<3>{}, group);
    if (kinds.holds(1, index)) return work(Star<4>{}, group);
    if (kinds.holds(0, index)) return work(Star<5>{}, group);
  }
};

/// The groups on the host, with their atoms by id.
struct GroupTable {
  GroupTable(const Topology& topology, const std::vector<int>& frozen);

  GroupsView view() const { return {kinds, groups.data(), geometries.data()}; }

  Concatenation<GroupsView::kind_count> kinds;
  std::vector<Group> groups;
  std::vector<Geometry> geometries;
  std::vector<VirtualSite> riding_sites, loose_sites;
  int degrees_of_freedom = 0;
};

/// The groups on the device, with their atoms by slot, and each kind in spatial order.
class Groups {
 public:
  static constexpr std::size_t bytes_per_group = 2 * sizeof(Group) + 4 * sizeof(int);

  Groups(Stream& stream, const GroupTable& table);

  /// Follows a sort of the atoms.
  void place(Stream& stream, SortAndScan& algorithms, const int* slot_of, int slots);

  GroupsView view() const { return {kinds_, by_slot_.data(), geometries_.data()}; }

 private:
  Concatenation<GroupsView::kind_count> kinds_;
  Buffer<Group> by_id_, by_slot_;
  Buffer<Geometry> geometries_;
  Buffer<std::uint32_t> keys_, sorted_keys_;
  Buffer<int> places_, sorted_places_;
};

}  // namespace roil::md
