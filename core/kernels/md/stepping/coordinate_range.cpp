#include "roil/md/stepping/coordinate_range.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/md/system/instability.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/prepare/contacts.hpp"

namespace roil::md {

std::vector<Vec3d> wrapped_positions(const System& system, const LayoutBasis& basis,
                                     const Frame& frame) {
  const std::vector<Vec3d>& r = frame.positions;
  const Box box = frame.box.value_or(Box{});
  const auto [x, y, z] = system.forces.periodic;
  const Vec3d home =
      system.vacuum() ? home_in_vacuum(r.front(), r[r.size() / 2], r.back()) : basis.region.home;
  std::vector<Vec3d> wrapped;
  wrapped.reserve(r.size());
  for (const Vec3d position : r)
    wrapped.push_back(
        Position{position, image_in_brick(position, box, {x, y, z}, home)}.wrapped(box));
  return wrapped;
}

template <class Real>
std::optional<std::string> find_atom_out_of_range(const System& system, const LayoutBasis& basis,
                                                  const Frame& frame) {
  const Topology& topology = system.topology;
  const std::vector<Vec3d> r = wrapped_positions(system, basis, frame);
  const auto size = [&](int atom) { return largest_component(r[atom]); };
  int farthest = 0;
  for (int atom = 0; atom < system.atoms(); ++atom) {
    if (size(atom) > size(farthest)) farthest = atom;
  }
  const double reach = max_precise_coordinate<Real>(system);
  if (size(farthest) <= reach) return std::nullopt;
  if (size(farthest) > max_coordinate) {
    return fmt::format(
        "{} lies {} out, which is too far: the limit is {}. Remove it, or bring it back",
        describe_atom(topology, farthest), describe_length(topology, size(farthest)),
        describe_length(topology, max_coordinate));
  }
  double within = std::min(system.range, 3 * system.scales.length);
  for (int axis = 0; axis < 3; ++axis) {
    if (system.forces.periodic[axis]) within = std::min(within, heights_of(*frame.box)[axis] / 2);
  }
  const auto is_far = [&](const Contact& pair) { return size(pair.atoms[0]) > reach; };
  const auto contact =
      find_contacts(topology, frame, within, system.forces.periodic, is_far).closest;
  if (!contact) return std::nullopt;
  const auto [a, b] = contact->atoms;
  return fmt::format(
      "{} and its neighbour {} lie {} out, which is too far for mixed precision to resolve their "
      "distance. Use --precision double, or keep them within {} of the origin",
      describe_atom(topology, a), describe_atom(topology, b), describe_length(topology, size(a)),
      describe_length(topology, reach));
}

template std::optional<std::string> find_atom_out_of_range<float>(const System&, const LayoutBasis&,
                                                                  const Frame&);
template std::optional<std::string> find_atom_out_of_range<double>(const System&,
                                                                   const LayoutBasis&,
                                                                   const Frame&);

}  // namespace roil::md
