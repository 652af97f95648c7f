#pragma once

// Update groups: the sets of atoms that constraints couple. One thread integrates and constrains a
// whole group in registers, so constraints need no kernel of their own. Larger sets are networks.

#include <span>
#include <vector>

#include "roil/device/loops/sort_and_scan.hpp"
#include "roil/md/constraints/networks.hpp"
#include "roil/md/constraints/rattle.hpp"
#include "roil/md/constraints/settle.hpp"
#include "roil/md/constraints/shake.hpp"
#include "roil/md/state/atoms.hpp"
#include "roil/md/state/warp_aligned_ranges.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::md {

/// Every atom but the virtual sites and those of networks is in one group. An unconstrained atom is
/// a group by itself.
struct alignas(8) UpdateGroup {
  /// The value of `geometry` that marks a single atom as frozen.
  static constexpr int frozen = -1;
  /// The index in `atoms` of a water's in-plane virtual site, as TIP4P has, or of `no_atom`.
  static constexpr int virtual_site = SettleWater::size;
  int atoms[ConstraintGroup::max_atoms] = {no_atom, no_atom, no_atom, no_atom, no_atom};
  int geometry = 0;  ///< An index into the table of geometries.
};

/// Groups are ordered by kind, so that a warp runs one solver, with the slowest kind first: SHAKE
/// clusters of five atoms down to two, waters, and single atoms. Empty groups pad each kind.
struct UpdateGroupsView {
  static constexpr int water_kind = 4, single_kind = 5, kind_count = 6;

  WarpAlignedRanges<kind_count> kinds;
  const UpdateGroup* groups;
  const ConstraintGeometry* geometries;

  bool all_single() const { return kinds.count[single_kind] == kinds.total; }

  /// Calls `work(shape, group)`, where the type of `shape` names the solver. Padding is skipped.
  template <class Work>
  ROIL_INLINE void visit(int index, Work work) const {
    const UpdateGroup group = groups[index];
    if (kinds.holds(water_kind, index)) return work(SettleWater{}, group);
    if (kinds.holds(single_kind, index)) return work(ShakeCluster<1>{}, group);
    if (kinds.holds(3, index)) return work(ShakeCluster<2>{}, group);
    if (kinds.holds(2, index)) return work(ShakeCluster<3>{}, group);
    if (kinds.holds(1, index)) return work(ShakeCluster<4>{}, group);
    if (kinds.holds(0, index)) return work(ShakeCluster<5>{}, group);
  }
};

/// The groups on the host, with atoms numbered by id.
struct UpdateGroupTable {
  /// A frozen atom also freezes all atoms of its constraint group or network.
  UpdateGroupTable(const Topology& topology, const std::vector<int>& frozen);

  UpdateGroupsView view() const { return {kinds, groups.data(), geometries.data()}; }

  /// Calls `work(atoms, constraint_count, is_frozen)` for each group and each network.
  template <class Work>
  void for_each_set(Work work) const {
    for (int index = 0; index < kinds.total; ++index) {
      view().visit(index, [&]<class Shape>(Shape, UpdateGroup group) {
        work(std::span<const int>(group.atoms, Shape::size), Shape::constraint_count,
             group.geometry == UpdateGroup::frozen);
      });
    }
    for (const NetworkRange range : networks.ranges)
      work(networks.atoms_of(range), range.constraints, false);
  }

  NetworkTable networks;
  WarpAlignedRanges<UpdateGroupsView::kind_count> kinds;
  std::vector<UpdateGroup> groups;
  std::vector<ConstraintGeometry> geometries;
  /// The virtual sites that their water's group handles, and those that need the kernels of
  /// VirtualSites.
  std::vector<VirtualSite> water_sites, standalone_sites;
  int degrees_of_freedom = 0;
};

/// The groups on the device, with atoms numbered by slot. Each kind is in spatial order.
class UpdateGroups {
 public:
  static constexpr std::size_t bytes_per_group = 2 * sizeof(UpdateGroup) + 4 * sizeof(int);

  UpdateGroups(Stream& stream, const UpdateGroupTable& table);

  /// Renumbers and reorders the groups. Call it after each sort of the atoms.
  void sort(Stream& stream, SortAndScan& algorithms, const int* slot_of, int slots);

  UpdateGroupsView view() const { return {kinds_, by_slot_.data(), geometries_.data()}; }

 private:
  WarpAlignedRanges<UpdateGroupsView::kind_count> kinds_;
  Buffer<UpdateGroup> by_id_, by_slot_;
  Buffer<ConstraintGeometry> geometries_;
  Buffer<std::uint32_t> keys_, sorted_keys_;
  Buffer<int> indices_, sorted_indices_;
};

}  // namespace roil::md
