#include <bit>
#include <cstdint>

#include "roil/device/parallel_for.hpp"
#include "roil/md/constraints/update_groups.hpp"

namespace roil::md {
namespace {

/// The keys order groups by kind, and then by the block of their first atom. Padding stays at the
/// end of its kind.
struct MakeGroupSortKeys {
  WarpAlignedRanges<UpdateGroupsView::kind_count> kinds;
  const UpdateGroup* groups;
  const int* slot_of;
  int blocks;
  std::uint32_t* keys;
  int* indices;

  ROIL_HD void operator()(int index) const {
    int kind = 0;
    for (int k = 1; k < UpdateGroupsView::kind_count; ++k) kind += index >= kinds.begin[k];
    const int id = groups[index].atoms[0];
    keys[index] = kind * (blocks + 1) + (id == no_atom ? blocks : slot_of[id] / block_size);
    indices[index] = index;
  }
};

struct RenumberGroups {
  const UpdateGroup* by_id;
  const int *sorted_indices, *slot_of;
  UpdateGroup* by_slot;

  ROIL_HD void operator()(int index) const {
    UpdateGroup group = by_id[sorted_indices[index]];
    for (int& atom : group.atoms) atom = atom == no_atom ? no_atom : slot_of[atom];
    by_slot[index] = group;
  }
};

}  // namespace

UpdateGroups::UpdateGroups(Stream& stream, const UpdateGroupTable& table)
    : kinds_(table.kinds),
      by_id_(stream, table.groups),
      by_slot_(stream, by_id_.size()),
      geometries_(stream, table.geometries),
      keys_(stream, by_id_.size()),
      sorted_keys_(stream, by_id_.size()),
      indices_(stream, by_id_.size()),
      sorted_indices_(stream, by_id_.size()) {}

void UpdateGroups::sort(Stream& stream, SortAndScan& algorithms, const int* slot_of, int slots) {
  const int blocks = slots / block_size;
  parallel_for(
      stream, "key groups", kinds_.total,
      MakeGroupSortKeys{kinds_, by_id_.data(), slot_of, blocks, keys_.data(), indices_.data()});
  algorithms.sort_pairs(stream, keys_.data(), indices_.data(), sorted_keys_.data(),
                        sorted_indices_.data(), kinds_.total,
                        std::bit_width<unsigned>(UpdateGroupsView::kind_count * (blocks + 1)));
  parallel_for(stream, "place groups", kinds_.total,
               RenumberGroups{by_id_.data(), sorted_indices_.data(), slot_of, by_slot_.data()});
}

}  // namespace roil::md
