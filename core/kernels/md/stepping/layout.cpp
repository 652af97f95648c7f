#include "roil/md/stepping/layout.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numbers>
#include <numeric>

#include "roil/md/forces/bonded/bonded_force.hpp"
#include "roil/md/forces/pair/atom_pairs.hpp"
#include "roil/md/forces/pair/extra_terms.hpp"
#include "roil/md/forces/pme/pme.hpp"
#include "roil/md/sampling/sampler.hpp"
#include "roil/md/stepping/coordinate_range.hpp"

namespace roil::md {
namespace {

/// No height of the box changes by more than this factor under one layout.
constexpr double max_growth = 1.15;

/// The basis's box, with the largest tilts that the stage can give it before it flips.
std::optional<Box> most_tilted_box(const System& system, const LayoutBasis& basis) {
  if (!basis.box) return std::nullopt;
  Box box = *basis.box;
  const auto [xy, xz, yz] = system.shears();
  if (xz || yz || (xy && box.c.y != 0)) box.c.x = max_tilt * box.a.x;
  if (xy) box.b.x = max_tilt * box.a.x;
  if (yz) box.c.y = max_tilt * box.b.y;
  return box;
}

/// As VerletBufferTuner::Conditions has it.
double contraction_per_step(const System& system) {
  const Dynamics* dynamics = system.dynamics();
  if (!dynamics || !dynamics->strain) return 0;
  const StrainTensor rates = dynamics->strain->tensor();
  const Deformation<double> shear{.shear =
                                      Vec3d{rates[3], rates[4], rates[5]} * dynamics->timestep};
  return 1 - shear.least_stretch();
}

/// Where z is not periodic, the mesh's height over the box's. The slab correction leaves forces
/// between the images that fall as exp(-2 pi gap / width).
double slab_padding(const System& system, const Box& box) {
  if (system.forces.periodic[2]) return 1;
  const auto [low, high] = std::ranges::minmax(system.input.positions, {}, &Vec3d::z);
  const double height = std::max(box.c.z, high.z - low.z), width = std::max(box.a.x, box.b.y);
  const double typical_force = 300 * system.scales.energy / system.scales.length;
  const double decays = std::max(std::log(typical_force / system.forces.pme_force_error), 7.0);
  const double gap = std::max({height, system.range, decays * width / (2 * std::numbers::pi)});
  // In steps, so that nearby states share a mesh.
  return std::ceil(8 * (height + gap) / box.c.z + 0.01) / 8;
}

std::optional<PmeParameters> choose_mesh(const System& system, const LayoutBasis& basis) {
  if (!basis.box || !system.charged || system.forces.reaction_field) return std::nullopt;
  Box box = *most_tilted_box(system, basis);
  const double padding = slab_padding(system, box);
  box.c *= padding;
  PmeParameters mesh = choose_pme_parameters(
      ChargeStatistics(system.species.charge, system.topology.exclusions, system.input), box,
      basis.density, system.forces.cutoff, system.forces.pme_force_error);
  mesh.padding = padding;
  return mesh;
}

std::optional<PmeParameters> choose_lj_mesh(const System& system, const LayoutBasis& basis) {
  if (system.forces.lj_pme_remainder == 0 || std::ranges::max(system.species.mesh_weight) == 0)
    return std::nullopt;
  return choose_dispersion_mesh(ChargeStatistics(system.species.mesh_weights_by_id(),
                                                 system.topology.exclusions, system.input),
                                *most_tilted_box(system, basis), basis.density,
                                dispersion_splitting(system.forces), system.forces.pme_force_error);
}

/// The mean square force between two atoms near the cutoff, which is what a missed pair would lack.
VerletBufferTuner::EdgeForces edge_forces(const System& system, double splitting) {
  VerletBufferTuner::EdgeForces squares{};
  if (system.vacuum()) return squares;
  if (system.topology.manybody) {
    // A crystal's shells of neighbours follow no statistics, so no pair may be missed.
    squares.fill(std::numeric_limits<double>::max());
    return squares;
  }
  const std::vector<PairTerm> terms = system.pair_terms();
  const ExactEwald<double> coulomb{splitting, FieldCoulomb<double>::from(system.forces)};
  const auto& charges = system.species.charge;
  const double charge =
      std::inner_product(charges.begin(), charges.end(), charges.begin(), 0.0) / system.atoms();
  const Dynamics* dynamics = system.dynamics();
  const double scale = dynamics ? std::ranges::max(dynamics->pair_scale) : 1;
  for (std::size_t k = 0; k < squares.size(); ++k) {
    const double r = system.range * (1 - VerletBufferTuner::edge_depth * k / (squares.size() - 1));
    if (r <= system.forces.cutoff) {
      squares[k] = square(charge * r * coulomb(Distance<double>::from_squared(r * r)).force_over_r);
    }
    for (const PairTerm& term : terms) {
      const auto [a, b] = term.types;
      const double pairs =
          (a == b ? 1 : 2) * system.species.population[a] * system.species.population[b];
      if (r <= term.cutoff)
        squares[k] += pairs * square(scale * evaluate_term(term, r).force / system.atoms());
    }
    if (k > 0) squares[k] = std::max(squares[k], squares[k - 1]);
  }
  return squares;
}

/// The time of a listed pair, relative to that of a pair in a protein's water.
double pair_cost(const System& system) {
  if (system.topology.manybody) return 3;
  return !system.by_atom && is_switched(system.forces.lj_modifier) ? 1.7 : 1;
}

/// How many periodic images on each side, along each edge, can hold an atom within `radius`.
Vec3<int> images_within(double radius, const std::optional<Box>& box,
                        std::array<bool, 3> periodic) {
  if (!box) return {};
  const auto count = [&](int axis, double offset) {
    return periodic[axis] ? static_cast<int>(std::ceil((radius + offset) / heights_of(*box)[axis]))
                          : 0;
  };
  const int z = count(2, 0), y = count(1, z * std::abs(box->c.y));
  return {count(0, z * std::abs(box->c.x) + y * std::abs(box->b.x)), y, z};
}

}  // namespace

LayoutBasis basis_of(const System& system, const Frame& frame) {
  if (!frame.box) return {};
  const Box& box = *frame.box;
  const auto [x, y, z] = system.forces.periodic;
  LayoutBasis basis{
      .box = box, .region = OccupiedRegion::around(frame.positions, box, {x, y, z}, system.range)};
  const OccupiedRegion& region = basis.region;
  if (!region.is_fitted) {
    basis.density = local_density(frame.positions, box, system.range);
    return basis;
  }
  const Box closed = region.without_gaps(box);
  std::vector<Vec3d> inside = wrapped_positions(system, basis, frame);
  std::erase_if(inside, [&](Vec3d r) { return !region.holds(r, box); });
  for (Vec3d& r : inside) {
    for (int axis = 0; axis < 3; ++axis) {
      r[axis] = region.windows[axis].normalize(r[axis] / heights_of(box)[axis]) *
                heights_of(closed)[axis];
    }
  }
  basis.density = inside.empty() ? system.atoms() / closed.volume()
                                 : local_density(inside, closed, system.range);
  return basis;
}

Layout::Layout(const System& system, const LayoutBasis& basis)
    : basis(basis),
      columns(SearchGrid::for_density(basis.box, basis.region, system.atoms(), basis.density)),
      slots(columns.slots(system.atoms())),
      pme(choose_mesh(system, basis)),
      lj_pme(choose_lj_mesh(system, basis)),
      planner({system.range, basis.density, system.forces.missed_pairs, system.atoms(),
               system.by_atom, pair_cost(system), edge_forces(system, splitting()),
               contraction_per_step(system)}),
      image_reach(images_within(1.1 * max_growth * planner.max_list_radius(),
                                most_tilted_box(system, basis), system.forces.periodic)),
      flips_along(system.can_shear() ? system.forces.periodic : Periodic{}) {
  const ListLimits usual = planner.exact_plan().limits;
  capacity = estimate_list_capacity(system.atoms(), basis.density,
                                    system.vacuum() ? system.range : usual.inner_radius,
                                    system.vacuum() ? system.range : usual.outer_radius,
                                    !system.topology.exclusions.empty(), system.by_atom);
  const unsigned images = Images<float>{image_reach}.count();
  if (std::bit_width<unsigned>(slots) + std::bit_width(images - 1) > 32) {
    throw InputError("the box is too thin for so many atoms; replicate it along its short axes");
  }
}

bool Layout::outgrown_by(const Box& box) const {
  if (!basis.box) return false;
  if (needs_flip(box, flips_along)) return true;
  for (int axis = 0; axis < 3; ++axis) {
    const double growth = heights_of(box)[axis] / heights_of(*basis.box)[axis];
    // A PME grid loses accuracy as soon as its spacing grows.
    if (growth > (pme || lj_pme ? 1.02 : max_growth) || growth < 1 / max_growth) return true;
  }
  const double growth = box.volume() / basis.box->volume();
  return growth < 0.85 || growth > 1.3;
}

template <class Real>
Plan Layout::describe(const System& system, const PairListParameters& lists) const {
  constexpr double all = std::numeric_limits<double>::infinity();
  Plan plan{{},
            lists.prune_interval,
            lists.rebuild_interval,
            system.vacuum() ? all : lists.limits.inner_radius,
            system.vacuum() ? all : lists.limits.outer_radius};
  plan.device_bytes =
      Atoms<Real>::bytes_per_slot * slots + SpatialOrder<Real>::bytes_per_atom * system.atoms() +
      UpdateGroups::bytes_per_group * system.groups.groups.size() +
      Networks<Real>::bytes(system.groups.networks) + pair_list_bytes(slots, capacity) +
      BondedForce<Real>::bytes(system.topology) + Sampler::bytes(system, slots);
  if (pme) {
    plan.pme = {pme->splitting, pme->grid, pme->order};
    plan.device_bytes += Pme<Real>::bytes(*pme);
  }
  if (lj_pme) {
    plan.lj_pme = {lj_pme->splitting, lj_pme->grid, lj_pme->order};
    plan.device_bytes += Pme<Real>::bytes(*lj_pme);
  }
  return plan;
}

template Plan Layout::describe<float>(const System&, const PairListParameters&) const;
template Plan Layout::describe<double>(const System&, const PairListParameters&) const;

}  // namespace roil::md
