#include "roil/model/molecules/builders/replicate.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include <fmt/format.h>

#include "roil/model/errors.hpp"
#include "roil/model/molecules/builders/assembly.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil {
namespace {

/// Makes `items` hold `copies` runs of itself, and calls `adjust(item, copy)` on the new items.
template <class Item, class Adjust>
void repeat(std::vector<Item>& items, int copies, Adjust adjust) {
  const std::size_t count = items.size();
  items.reserve(count * copies);
  for (int copy = 1; copy < copies; ++copy) {
    for (std::size_t i = 0; i < count; ++i) adjust(items.emplace_back(items[i]), copy);
  }
}

constexpr auto unchanged = [](const auto&, int) {};

}  // namespace

void replicate(Topology& topology, Frame& frame, std::array<int, 3> copies, Periodic periodic) {
  const Vec3d factors = Vec3<int>{copies[0], copies[1], copies[2]}.as<double>();
  const double total = factors.x * factors.y * factors.z;
  if (total == 1) return;
  if (!frame.box) throw InputError("the coordinates have no box, so there is nothing to tile");
  if (total * topology.atoms.size() > std::numeric_limits<int>::max()) {
    throw InputError(fmt::format("{:.0f} atoms are too many", total * topology.atoms.size()));
  }
  make_whole(topology, frame, periodic);
  if (const auto bond = bond_across_box(topology, frame, periodic)) {
    throw InputError(fmt::format(
        "the bond from {} to {} joins a molecule to its own image; such a system can't be tiled",
        describe_atom(topology, (*bond)[0]), describe_atom(topology, (*bond)[1])));
  }

  const int count = static_cast<int>(total);
  const Box cell = *frame.box;
  const Topology first = topology;
  append_copies(topology, first, count - 1);
  if (!first.residue_numbers.empty()) {
    // Each copy's residues count on from those of the copy before it.
    const auto [least, most] = std::ranges::minmax(first.residue_numbers);
    const int span = most - least + 1;
    topology.residue_numbers = first.residue_numbers;
    repeat(topology.residue_numbers, count, [&](int& number, int copy) { number += copy * span; });
  }
  repeat(frame.velocities, count, unchanged);
  repeat(frame.positions, count, [&](Vec3d& position, int copy) {
    const Vec3<int> place{copy % copies[0], copy / copies[0] % copies[1],
                          copy / copies[0] / copies[1]};
    position += cell.cartesian(place.as<double>());
  });
  frame.box = Box{cell.a * factors.x, cell.b * factors.y, cell.c * factors.z}.reduced(periodic);
}

}  // namespace roil
