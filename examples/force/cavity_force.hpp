#pragma once

#include <string>
#include <vector>

#include <roil/md/forces/force.hpp>

/// A soft sphere in the middle of the box, which pushes atoms out. An atom at a distance r below
/// the radius has the energy k/2 (radius - r)^2.
class CavityForce : public roil::md::Force {
 public:
  CavityForce(double radius, double k) : radius_(radius), k_(k) {}

  std::vector<std::string> energy_terms() const override { return {"cavity"}; }
  std::vector<Parameter> parameters() const override { return {{"cavity_radius", radius_}}; }

  void add_forces(const roil::md::ForceStep& step) override {
    using roil::Vec3d;
    // The kernel may run on a GPU, so it captures copies and never `this`.
    const roil::md::ForceView view = step.view;
    const double k = k_;
    const auto kernel = [view, k] ROIL_HD(int atom, roil::md::EnergyAndVirial& sums) {
      const Vec3d centre = view.box->cartesian({0.5, 0.5, 0.5});
      const Vec3d d = view.minimum_image(view.position(atom) - centre);
      const double r = norm(d), depth = view.parameter(0) - r;
      if (depth <= 0) return;
      const Vec3d force = r > 0 ? d * (k * depth / r) : Vec3d{};
      view.add_force(atom, force);
      sums.energy += k / 2 * depth * depth;
      sums.virial.add_outer(d, force);
    };
    step.for_each_summing("cavity", view.atom_count, /*term=*/0, kernel);
  }

 private:
  double radius_, k_;
};
