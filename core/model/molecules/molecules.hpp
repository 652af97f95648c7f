#pragma once

// Molecules under periodic boundaries: making them whole, wrapping them and centring them, as `gmx
// trjconv` does.

#include <optional>
#include <span>
#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// The connected components of `Topology::connections`. Find them once, and apply them to each
/// frame.
class Molecules {
 public:
  explicit Molecules(const Topology& topology, Periodic periodic = all_periodic);

  int count() const { return static_cast<int>(starts_.size()) - 1; }

  /// The molecule of each atom. Molecules are numbered in the order of their first atoms.
  const std::vector<int>& of_atoms() const { return of_atoms_; }

  /// Moves atoms by box vectors until no bond crosses the box. The first atom of each molecule
  /// stays, and a molecule that is whole keeps its positions to the last bit.
  void make_whole(Frame& frame) const;

  /// Moves whole molecules by box vectors until their centres lie in the box. Chains of four or
  /// more residues that touch, such as the strands of a duplex, stay together. In vacuum nothing
  /// moves.
  void wrap(Frame& frame) const;

  /// Shifts the system along its periodic axes so that the geometric centre of `atoms` is the
  /// centre of the box, and wraps the other molecules into the box. In vacuum that centre goes to
  /// the origin.
  void centre_on(const std::vector<int>& atoms, Frame& frame) const;

 private:
  struct Sphere {
    Vec3d centre;
    double radius;
  };

  std::span<const int> atoms_of(int molecule) const;
  Vec3d centre(int molecule, const Frame& frame) const;
  Sphere equivalent_sphere(int molecule, const Frame& frame) const;
  void shift(int molecule, Vec3d by, Frame& frame) const;

  Periodic periodic_;
  std::vector<int> of_atoms_;
  /// A spanning tree of each molecule. The atoms of molecule m are `order_[starts_[m]]` up to
  /// `order_[starts_[m + 1]]`, and `order_[k]` is bonded to the earlier atom `parents_[k]`.
  std::vector<int> starts_, order_, parents_;
  std::vector<bool> is_chain_;
};

/// Makes each molecule whole, as `Molecules::make_whole` does.
void make_whole(const Topology& topology, Frame& frame, Periodic periodic = all_periodic);

/// A bond that still crosses the box after `make_whole`: its molecule is bonded to its own image.
std::optional<AtomPair> bond_across_box(const Topology& topology, const Frame& frame,
                                        Periodic periodic = all_periodic);

/// Finds the thickest empty layer across z, and moves atoms by the box's third edge until they all
/// lie between two of its images. Returns its thickness.
double gather_slab(Frame& frame);

}  // namespace roil
