#include "roil/model/molecules/molecules.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/exclusions.hpp"

namespace roil {
namespace {

/// A molecule with this many residues counts as a chain. Amber's lipids have three, and are wrapped
/// one by one like the solvent.
constexpr int min_chain_residues = 4;

/// The lattice vector that takes `point` into the box.
Vec3d shift_into(const Box& box, Vec3d point, Periodic periodic) {
  const Vec3d s = box.fractional(point);
  Vec3d cells{};
  for (int axis = 0; axis < 3; ++axis) cells[axis] = periodic[axis] ? std::floor(s[axis]) : 0;
  return -box.cartesian(cells);
}

/// The connections that join nearest images, which are all but those of direct bonds.
std::vector<AtomPair> imaged_connections(const Topology& topology) {
  std::vector<AtomPair> direct, connections = topology.connections;
  for (const HarmonicBond& bond : topology.bonded.of<HarmonicBond>()) {
    if (bond.is_direct) direct.push_back(bond.atoms);
  }
  sort_pairs(direct);
  std::erase_if(connections,
                [&](AtomPair pair) { return std::ranges::binary_search(direct, pair); });
  return connections;
}

}  // namespace

Molecules::Molecules(const Topology& topology, Periodic periodic)
    : periodic_(periodic), of_atoms_(topology.atoms.size(), -1), starts_{0} {
  const Adjacency bonded(topology);
  std::vector<int> last_molecule_of_residue(topology.residue_names.size(), -1);
  for (int root = 0; root < static_cast<int>(of_atoms_.size()); ++root) {
    if (of_atoms_[root] >= 0) continue;
    const int molecule = count();
    int residues = 0;
    const auto visit = [&](int atom, int parent) {
      of_atoms_[atom] = molecule;
      order_.push_back(atom);
      parents_.push_back(parent);
      const std::size_t residue = topology.atoms[atom].residue;
      if (residue < last_molecule_of_residue.size() &&
          std::exchange(last_molecule_of_residue[residue], molecule) != molecule) {
        ++residues;
      }
    };
    // A breadth-first search, with `order_` as its queue.
    visit(root, root);
    for (std::size_t place = starts_.back(); place < order_.size(); ++place) {
      for (const int next : bonded[order_[place]]) {
        if (of_atoms_[next] < 0) visit(next, order_[place]);
      }
    }
    starts_.push_back(static_cast<int>(order_.size()));
    is_chain_.push_back(residues >= min_chain_residues);
  }
}

void Molecules::make_whole(Frame& frame) const {
  if (!frame.box) return;
  for (std::size_t place = 0; place < order_.size(); ++place) {
    Vec3d& position = frame.positions[order_[place]];
    const Vec3d bond = position - frame.positions[parents_[place]];
    position += frame.box->minimum_image(bond, periodic_) - bond;
  }
}

void Molecules::wrap(Frame& frame) const {
  if (!frame.box) return;
  const Box& box = *frame.box;
  // A chain is only kept beside an anchor, a chain whose centre is in the box. Otherwise a string
  // of touching chains could lead far out of the box.
  std::vector<Sphere> anchors;
  for (int molecule = 0; molecule < count(); ++molecule) {
    if (!is_chain_[molecule]) {
      shift(molecule, shift_into(box, centre(molecule, frame), periodic_), frame);
      continue;
    }
    const Sphere chain = equivalent_sphere(molecule, frame);
    const auto anchor = std::find_if(anchors.begin(), anchors.end(), [&](const Sphere& other) {
      return norm(box.minimum_image(chain.centre - other.centre, periodic_)) <
             chain.radius + other.radius;
    });
    if (anchor != anchors.end()) {
      const Vec3d apart = chain.centre - anchor->centre;
      shift(molecule, box.minimum_image(apart, periodic_) - apart, frame);
    } else {
      const Vec3d by = shift_into(box, chain.centre, periodic_);
      shift(molecule, by, frame);
      anchors.push_back({chain.centre + by, chain.radius});
    }
  }
}

void Molecules::centre_on(const std::vector<int>& atoms, Frame& frame) const {
  // First bring the molecules of `atoms` together: each takes the image nearest to the centre of
  // the earlier ones.
  std::vector<bool> gathered(count());
  Vec3d sum{};
  double summed = 0;
  for (const int atom : atoms) {
    const int molecule = of_atoms_[atom];
    if (frame.box && summed > 0 && !gathered[molecule]) {
      const Vec3d apart = centre(molecule, frame) - sum / summed;
      shift(molecule, frame.box->minimum_image(apart, periodic_) - apart, frame);
    }
    gathered[molecule] = true;
    sum += frame.positions[atom];
    ++summed;
  }
  Vec3d by = -sum / summed;
  if (frame.box) {
    Vec3d s = frame.box->fractional(by);
    for (int axis = 0; axis < 3; ++axis) s[axis] = periodic_[axis] ? s[axis] + 0.5 : 0;
    by = frame.box->cartesian(s);
  }
  for (Vec3d& position : frame.positions) position += by;
  for (int molecule = 0; frame.box && molecule < count(); ++molecule) {
    if (gathered[molecule]) continue;
    shift(molecule, shift_into(*frame.box, centre(molecule, frame), periodic_), frame);
  }
}

Vec3d Molecules::centre(int molecule, const Frame& frame) const {
  Vec3d sum{};
  for (const int atom : atoms_of(molecule)) sum += frame.positions[atom];
  return sum / static_cast<double>(atoms_of(molecule).size());
}

/// The uniform sphere with the molecule's radius of gyration: R^2 = 5/3 Rg^2.
Molecules::Sphere Molecules::equivalent_sphere(int molecule, const Frame& frame) const {
  const Vec3d middle = centre(molecule, frame);
  double sum = 0;
  for (const int atom : atoms_of(molecule)) sum += norm_squared(frame.positions[atom] - middle);
  return {middle, std::sqrt(5.0 / 3 * sum / atoms_of(molecule).size())};
}

void Molecules::shift(int molecule, Vec3d by, Frame& frame) const {
  for (const int atom : atoms_of(molecule)) frame.positions[atom] += by;
}

std::span<const int> Molecules::atoms_of(int molecule) const {
  return {order_.data() + starts_[molecule], order_.data() + starts_[molecule + 1]};
}

void make_whole(const Topology& topology, Frame& frame, Periodic periodic) {
  if (std::ranges::none_of(topology.bonded.of<HarmonicBond>(), &HarmonicBond::is_direct)) {
    return Molecules(topology, periodic).make_whole(frame);
  }
  const Topology pieces{.atoms = topology.atoms, .connections = imaged_connections(topology)};
  Molecules(pieces, periodic).make_whole(frame);
}

std::optional<AtomPair> bond_across_box(const Topology& topology, const Frame& frame,
                                        Periodic periodic) {
  if (!frame.box) return std::nullopt;
  for (const AtomPair atoms : imaged_connections(topology)) {
    const Vec3d bond = frame.positions[atoms[1]] - frame.positions[atoms[0]];
    if (frame.box->minimum_image(bond, periodic) != bond) return atoms;
  }
  return std::nullopt;
}

double gather_slab(Frame& frame) {
  const Vec3d edge = frame.box->c;
  std::vector<double> heights;
  heights.reserve(frame.positions.size());
  for (const Vec3d r : frame.positions) heights.push_back(r.z - edge.z * std::floor(r.z / edge.z));
  std::ranges::sort(heights);
  double gap = 0, middle = 0, below = heights.back() - edge.z;
  for (const double height : heights) {
    if (height - below > gap) gap = height - below, middle = (height + below) / 2;
    below = height;
  }
  // The slab stays where its first atom is.
  const auto image = [&](Vec3d r) { return std::floor((r.z - middle) / edge.z); };
  const double kept = image(frame.positions.front());
  for (Vec3d& r : frame.positions) r -= edge * (image(r) - kept);
  return gap;
}

}  // namespace roil
