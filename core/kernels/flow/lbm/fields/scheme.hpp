#pragma once

// From the collision that a run has chosen to the types that its kernels are compiled for.

#include <type_traits>

#include "roil/flow/lbm/collisions/registry.hpp"
#include "roil/flow/lbm/fields/moment_field.hpp"
#include "roil/flow/lbm/fields/population_field.hpp"

namespace roil::lbm {

struct Scheme {
  std::string_view collision;
  CollisionSetup setup;
  bool flat;
};

/// The field that a collision operator works on. Collisions with the same field share every kernel
/// that doesn't collide.
template <class Operator, class Stored, int Size>
using FieldFor =
    std::conditional_t<Operator::info.stores_moments, MomentField<Size, Stored, Operator>,
                       PopulationField<Size, Stored>>;

/// Calls `visit(collision_operator, std::type_identity<Field>())`.
template <class Stored, class Visit>
void with_scheme(const Scheme& scheme, Visit visit) {
  const auto with_field = [&]<class Operator>(const Operator& collision) {
    using Flat = FieldFor<Operator, Stored, 9>;
    using Full = FieldFor<Operator, Stored, Operator::info.velocities_in_3d>;
    if (scheme.flat) {
      visit(collision, std::type_identity<Flat>());
    } else {
      visit(collision, std::type_identity<Full>());
    }
  };
  Collisions::with_operator<Arithmetic<Stored>>(scheme.collision, scheme.setup, with_field);
}

}  // namespace roil::lbm
