// The embedded-atom method (Daw and Baskes, Phys. Rev. B 29, 6443), in two passes: each atom's
// density, and then the forces.

#include "roil/md/forces/manybody/manybody_force.hpp"
#include "roil/md/forces/pair/lennard_jones.hpp"
#include "roil/md/neighbors/per_atom_forces.hpp"
#include "roil/md/state/cubic.hpp"

namespace roil::md {
namespace {

/// Tables on one grid, end to end.
template <class Real>
struct Tables {
  const Cubic<Real>* cubics;
  int intervals;
  Real per_length;

  ROIL_INLINE Knot<Real> knot(Real x) const { return {x, per_length, intervals}; }
  ROIL_INLINE const Cubic<Real>* operator[](int table) const { return cubics + table * intervals; }
};

template <class Real>
struct EamView {
  NeighborListView lists;
  Tables<Real> embedding, density, pair_times_distance;
  int types;
  Real cutoff_squared, max_density;
  /// By slot: the embedding energy's derivative by the density.
  Real* slopes;

  ROIL_INLINE int type_of(const ForceTask<Real>& task, int slot) const {
    return types == 1 ? 0 : task.atoms.type[slot];
  }
};

template <class Real>
struct Embed {
  EamView<Real> eam;

  ROIL_INLINE AtomSums<Real> operator()(const ForceTask<Real>& task, int slot,
                                        Particle<Real> atom) const {
    const int own = eam.type_of(task, slot);
    Real density = 0;
    for_each_neighbor(task.atoms, eam.lists, slot, atom.r, [&](int other, Vec3<Real> d, Real) {
      const auto r = Distance<Real>::from_squared(norm_squared(d));
      if (r.squared >= eam.cutoff_squared) return;
      density += eam.density.knot(r.value())
                     .in(eam.density[eam.type_of(task, other) * eam.types + own])
                     .value;
    });
    const ValueAndSlope<Real> energy = eam.embedding.knot(density).in(eam.embedding[own]);
    eam.slopes[slot] = energy.slope;
    return {.manybody = energy.value + energy.slope * greater<Real>(density - eam.max_density, 0)};
  }
};

template <class Real>
struct EamForces {
  EamView<Real> eam;

  ROIL_INLINE AtomSums<Real> operator()(const ForceTask<Real>& task, int slot,
                                        Particle<Real> atom) const {
    const int own = eam.type_of(task, slot);
    const Real own_slope = eam.slopes[slot];
    AtomSums<Real> sums{};
    for_each_neighbor(task.atoms, eam.lists, slot, atom.r, [&](int other, Vec3<Real> d, Real) {
      const auto r = Distance<Real>::from_squared(norm_squared(d));
      if (r.squared >= eam.cutoff_squared) return;
      const int type = eam.type_of(task, other);
      const Knot<Real> knot = eam.density.knot(r.value());
      const Real received = knot.in(eam.density[type * eam.types + own]).slope;
      const Real given =
          type == own ? received : knot.in(eam.density[own * eam.types + type]).slope;
      const ValueAndSlope<Real> product = knot.in(eam.pair_times_distance[own * eam.types + type]);
      const Real pair = product.value * r.inverse;
      const Real slope =
          own_slope * received + eam.slopes[other] * given + (product.slope - pair) * r.inverse;
      sums.add_pair(d, -slope * r.inverse);
      sums.manybody += pair / 2;
    });
    return sums;
  }
};

/// Takes the nodes' slopes from central differences, of fourth order where there is room. LAMMPS
/// does the same, and many potentials were fitted with it.
template <class Real>
Buffer<Cubic<Real>> interpolate(Stream& stream, const std::vector<UniformTable>& tables) {
  std::vector<Cubic<Real>> cubics;
  for (const UniformTable& table : tables) {
    const std::vector<double>& y = table.values;
    const int last = static_cast<int>(y.size()) - 1;
    std::vector<ValueAndSlope<double>> nodes;
    for (int k = 0; k <= last; ++k) {
      const int before = std::max(k - 1, 0), after = std::min(k + 1, last);
      double slope = (y[after] - y[before]) / (after - before);
      if (k >= 2 && k + 2 <= last) slope = (4 * slope - (y[k + 2] - y[k - 2]) / 4) / 3;
      nodes.push_back({y[k], slope});
    }
    append_cubics(nodes, cubics);
  }
  return {stream, cubics};
}

template <class Real>
class EamForce final : public ManybodyForce<Real> {
 public:
  EamForce(Stream& stream, const Eam& model, int types, int slots)
      : embedding_(interpolate<Real>(stream, model.embedding)),
        density_(interpolate<Real>(stream, model.density)),
        pair_(interpolate<Real>(stream, model.pair_times_distance)),
        slopes_(stream, slots) {
    const auto view = [](const Buffer<Cubic<Real>>& cubics, const UniformTable& grid) {
      return Tables<Real>{cubics.data(), static_cast<int>(grid.values.size()) - 1,
                          Real(1 / grid.spacing)};
    };
    view_ = {{},
             view(embedding_, model.embedding.front()),
             view(density_, model.density.front()),
             view(pair_, model.density.front()),
             types,
             Real(square(model.cutoff)),
             Real(model.max_density),
             slopes_.data()};
  }

  void add_forces(Stream& stream, const ForceTask<Real>& task, NeighborListView lists) override {
    view_.lists = lists;
    for_each_atom(stream, "embed", task, Embed<Real>{view_});
    for_each_atom(stream, "EAM forces", task, EamForces<Real>{view_});
  }

 private:
  Buffer<Cubic<Real>> embedding_, density_, pair_;
  Buffer<Real> slopes_;
  EamView<Real> view_{};
};

}  // namespace

template <class Real>
std::unique_ptr<ManybodyForce<Real>> make_manybody(Stream& stream, const Eam& model, int types,
                                                   int slots) {
  return std::make_unique<EamForce<Real>>(stream, model, types, slots);
}

template std::unique_ptr<ManybodyForce<float>> make_manybody(Stream&, const Eam&, int, int);
template std::unique_ptr<ManybodyForce<double>> make_manybody(Stream&, const Eam&, int, int);

}  // namespace roil::md
