#include "roil/md/forces/restraints/group_images.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include <fmt/core.h>

#include "roil/md/system/instability.hpp"
#include "roil/model/molecules/describe.hpp"
#include "roil/model/molecules/molecules.hpp"

namespace roil::md {
namespace {

constexpr const char* axes_advice = ", or leave that direction out of 'axes'";

/// The middle of the widest gap between points on a circle of length one. There is none if another
/// gap is nearly as wide, or if it is below `least`.
std::optional<double> middle_of_widest_gap(std::vector<double> points, double least) {
  for (double& point : points) point -= std::floor(point);
  std::ranges::sort(points);
  points.push_back(points.front() + 1);
  double widest = 0, second = 0, middle = 0;
  for (std::size_t k = 1; k < points.size(); ++k) {
    const double gap = points[k] - points[k - 1];
    second = std::max(second, std::min(gap, widest));
    if (gap > widest) widest = gap, middle = points[k] - gap / 2;
  }
  if (widest < least || widest < 1.1 * second) return std::nullopt;
  return middle;
}

}  // namespace

std::vector<double> mass_fractions(const Topology& topology, const std::vector<int>& atoms) {
  double total = 0;
  for (const int atom : atoms) total += topology.atoms[atom].mass;
  std::vector<double> fractions;
  fractions.reserve(atoms.size());
  for (const int atom : atoms)
    fractions.push_back(total > 0 ? topology.atoms[atom].mass / total : 1.0 / atoms.size());
  return fractions;
}

GroupImages::GroupImages(const Topology& topology, const Frame& frame, Periodic periodic)
    : topology_(topology), frame_(frame), periodic_(frame.box ? periodic : Periodic{}) {
  const Molecules molecules(topology, periodic_);
  pieces_ = molecules.of_atoms();
  if (!frame.box) return;
  std::vector<bool> is_periodic_molecule(molecules.count());
  for (const auto& [a, b] : topology.connections) {
    const Vec3d bond = frame.positions[b] - frame.positions[a];
    if (frame.box->minimum_image(bond, periodic_) != bond) is_periodic_molecule[pieces_[a]] = true;
  }
  for (int atom = 0; atom < std::ssize(pieces_); ++atom) {
    if (is_periodic_molecule[pieces_[atom]]) pieces_[atom] = molecules.count() + atom;
  }
}

bool GroupImages::is_in_one_piece(const std::vector<std::vector<int>>& groups) const {
  return std::ranges::all_of(groups, [&](const std::vector<int>& group) {
    return std::ranges::all_of(group,
                               [&](int atom) { return pieces_[atom] == pieces_[groups[0][0]]; });
  });
}

Periodic GroupImages::edges_that_count(Vec3d axes) const {
  const Box& box = *frame_.box;
  return {periodic_[0] && times(box.a, axes) != Vec3d{},
          periodic_[1] && times(box.b, axes) != Vec3d{},
          periodic_[2] && times(box.c, axes) != Vec3d{}};
}

/// Along each edge, the box is cut in the widest gap between the pieces' centres.
std::vector<Vec3d> GroupImages::make_whole(const std::vector<int>& atoms, Vec3d axes,
                                           const char* advice) const {
  struct Piece {
    Vec3d moment;
    double weight;
    Vec3d shift;
  };
  const std::vector<double> weights = mass_fractions(topology_, atoms);
  std::map<int, Piece> pieces;
  for (std::size_t k = 0; k < atoms.size(); ++k) {
    if (weights[k] == 0) continue;
    Piece& piece = pieces[pieces_[atoms[k]]];
    piece.moment += frame_.box->fractional(frame_.positions[atoms[k]]) * weights[k];
    piece.weight += weights[k];
  }
  // A gap that is narrower than an atom is no surface.
  const double diameter = topology_.boltzmann == 1 ? 1 : 0.3;
  const Periodic counts = edges_that_count(axes);
  for (int axis = 0; axis < 3 && pieces.size() > 1; ++axis) {
    if (!counts[axis]) continue;
    std::vector<double> centres;
    centres.reserve(pieces.size());
    for (const auto& [id, piece] : pieces) centres.push_back(piece.moment[axis] / piece.weight);
    const auto cut = middle_of_widest_gap(centres, diameter / heights_of(*frame_.box)[axis]);
    if (!cut) {
      throw InputError(fmt::format(
          "the group that starts with {} is spread across the periodic box along {}, so it can't "
          "be made whole and has no centre there; select a compact group{}",
          describe_atom(topology_, atoms.front()), "xyz"[axis], advice));
    }
    // The first piece stays where it is.
    const double stays = std::floor(centres.front() - *cut);
    for (auto& [id, piece] : pieces)
      piece.shift[axis] = stays - std::floor(piece.moment[axis] / piece.weight - *cut);
  }
  std::vector<Vec3d> shifts;
  shifts.reserve(atoms.size());
  for (const int atom : atoms) shifts.push_back(pieces[pieces_[atom]].shift);
  return shifts;
}

std::vector<Vec3d> GroupImages::find(const Variable& variable) const {
  std::vector<Vec3d> shifts;
  if (!variable.has_centres()) return shifts;
  const char* advice = variable.type == Variable::Type::distance ? axes_advice : "";
  for (const std::vector<int>& atoms : variable.groups) {
    const std::vector<Vec3d> more = periodic_ == Periodic{}
                                        ? std::vector<Vec3d>(atoms.size())
                                        : make_whole(atoms, variable.axes, advice);
    shifts.insert(shifts.end(), more.begin(), more.end());
  }
  return shifts;
}

void GroupImages::require_near_target(const CollectiveRestraint& restraint) const {
  if (restraint.groups.size() != 2 || restraint.k == 0 || is_in_one_piece(restraint.groups)) return;
  double farthest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!restraint.axes[axis]) continue;
    if (!periodic_[axis]) return;
    farthest = std::max(farthest, heights_of(*frame_.box)[axis] / 2);
  }
  if (restraint.target <= farthest) return;
  throw InputError(fmt::format(
      "the target of {} is beyond half the box, {}, where a periodic image of the other group is "
      "nearer; take a shorter target or a longer box",
      describe_length(topology_, restraint.target), describe_length(topology_, farthest)));
}

std::vector<Vec3d> GroupImages::find(const CollectiveRestraint& restraint) const {
  std::vector<Vec3d> shifts(restraint.groups.size());
  // A single group's shift would cancel against that of its reference point.
  if (periodic_ == Periodic{} || shifts.size() == 1 || is_in_one_piece(restraint.groups))
    return shifts;
  require_near_target(restraint);
  const Box& box = *frame_.box;
  Vec3d before{};
  for (std::size_t group = 0; group < shifts.size(); ++group) {
    const std::vector<int>& atoms = restraint.groups[group];
    const std::vector<double> weights = mass_fractions(topology_, atoms);
    const auto [x, y, z] = restraint.axes;
    const std::vector<Vec3d> of_atoms =
        make_whole(atoms, Vec3<bool>{x, y, z}.as<double>(), shifts.size() == 2 ? axes_advice : "");
    for (std::size_t k = 0; k < atoms.size(); ++k) shifts[group] += of_atoms[k] * weights[k];
    Vec3d centre = box.cartesian(shifts[group]);
    for (std::size_t k = 0; k < atoms.size(); ++k)
      centre += frame_.positions[atoms[k]] * weights[k];
    if (group > 0) {
      const Vec3d move = box.minimum_image(centre - before, periodic_) - (centre - before);
      shifts[group] += box.fractional(move);
      centre += move;
    }
    before = centre;
  }
  return shifts;
}

}  // namespace roil::md
