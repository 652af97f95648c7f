#include "roil/model/molecules/prepare/boundaries.hpp"

#include <algorithm>

#include "roil/model/molecules/prepare/positions.hpp"

namespace roil {
namespace {

template <class T>
bool is_chosen(const OptionalSetting<T>& setting) {
  return setting && !setting->is_default;
}

/// Whether forces end at a cutoff even if no axis is periodic.
bool has_truncated_forces(const MolecularSystem& system, const NonbondedSettings& settings) {
  const auto& method = settings.electrostatics.method;
  const bool has_reaction_field =
      is_chosen(method) ? method->value == ElectrostaticsSettings::Method::reaction_field
                        : system.stated.method == StatedForces::Method::reaction_field;
  return has_reaction_field || system.topology.manybody || !system.pairs.terms.empty() ||
         settings.has_stage_pairs || (is_chosen(settings.cutoff) && !system.has_charges());
}

/// The span of the coordinates along each axis, without any atoms that lie very far from the rest.
Vec3d extent_without_outliers(const std::vector<Vec3d>& positions) {
  // In nm, or in diameters. Single precision is ample for a span of this size.
  constexpr double harmless_span = 100;
  const auto [low, high] = position_bounds(positions);
  Vec3d extent = high - low;
  for (int axis = 0; axis < 3; ++axis) {
    if (extent[axis] <= harmless_span) continue;
    std::vector<double> values;
    values.reserve(positions.size());
    for (const Vec3d position : positions) values.push_back(position[axis]);
    std::ranges::sort(values);
    const std::size_t quarter = values.size() / 4;
    const double interquartile_range = values[values.size() - 1 - quarter] - values[quarter];
    extent[axis] = std::clamp(10 * interquartile_range, harmless_span, extent[axis]);
  }
  return extent;
}

}  // namespace

SystemBoundaries choose_boundaries(const MolecularSystem& system, const SystemSettings& settings) {
  const bool coordinates_have_box = system.frame.box.has_value();
  const bool file_states_vacuum = system.stated.method == StatedForces::Method::no_cutoff &&
                                  !is_chosen(settings.nonbonded.electrostatics.method);
  Periodic periodic = coordinates_have_box && !file_states_vacuum ? system.periodic : Periodic{};
  if (settings.periodic) {
    periodic = settings.periodic->value;
    if (!coordinates_have_box && periodic != Periodic{}) {
      settings.periodic->source.fail("needs a box, and the coordinates have none");
    }
  }
  const bool has_box = periodic != Periodic{} || has_truncated_forces(system, settings.nonbonded);
  return {periodic, has_box && coordinates_have_box, has_box};
}

Box enclosing_box(const std::vector<Vec3d>& positions) {
  const Vec3d edges = extent_without_outliers(positions) + Vec3d{1, 1, 1};
  return {{edges.x, 0, 0}, {0, edges.y, 0}, {0, 0, edges.z}};
}

}  // namespace roil
