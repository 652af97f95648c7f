#pragma once

#include "roil/flow/lbm/levels/crossings.hpp"
#include "roil/flow/lbm/levels/link_values.hpp"

namespace roil::lbm {

/// Carries one scalar between a block and its parent. Each block's own scheme sees the interface as
/// an insulated wall. The flux through each side of a fine cell is found once, and enters both
/// blocks as a source, so none is lost. Diffusion sees the coarse values with limited slopes along
/// the interface, and advection is upwind.
class ScalarInterface {
 public:
  /// This rank's part of one of the two blocks.
  struct Side {
    const fluid::Slab& slab;
    /// By cell, on the device. At the interface, the fluxes are added to what it holds at first.
    double* sources;
  };

  /// `sides` are the crossings along the axes alone. `diffusivity` is in the fine block's units.
  /// All ranks call this together.
  ScalarInterface(Stream& stream, const Crossings& sides, Side coarse, Side fine,
                  double diffusivity);

  /// A step of the parent calls these in order, and the second ahead of each of the fine block's
  /// two steps. The arrays are by cell, on the device.
  void read_coarse(const double* values);
  void set_fine_sources(const double* values, const Vec3<float>* velocity, bool is_second_step);
  void set_coarse_sources();

 private:
  Stream& stream_;
  Side coarse_, fine_;
  double diffusivity_;
  /// By side of a cell: the coarse value, and what the parent loses there, in fine cells' worth.
  LinkValues coarse_values_, losses_;
  Buffer<Crossings::Slopes> slopes_;
  /// These four are by owned side.
  Buffer<Crossings::Ways> ways_;
  Buffer<Crossings::Particles> particles_;
  Buffer<double> coarse_sources_, fine_sources_;
};

}  // namespace roil::lbm
