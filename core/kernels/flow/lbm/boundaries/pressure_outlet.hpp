#pragma once

#include "roil/flow/lbm/boundaries/free_slip.hpp"

namespace roil::lbm {

/// An outlet at the pressure p. The cell beyond the face is a copy of the one before it, with the
/// density that puts 3 p on the face between them: f_in = f_partner + 2 w (3 p - ρ_partner).
class PressureOutlet {
 public:
  static constexpr RuleTraits traits{.is_open = true};

  static bool applies_to(const Patch& patch) { return patch.is_face(Face::Type::outlet); }

  /// The partner is found as for a slip face, and mirrored only where the outlet meets one. Where
  /// its cell belongs to another level, the link's own cell stands in.
  static bool set_up(LinkSetup& setup) {
    const Vec3<int> offset = FreeSlip::offset_along_faces(setup);
    return FreeSlip::set_partner(
        setup, is_of_other_level(setup.settings, setup.cell() + offset) ? Vec3<int>{} : offset);
  }

  explicit PressureOutlet(const RuleInputs& inputs) {
    for (int index = 0; index < Patch::first_body; ++index) {
      const Face& face = *inputs.patches[index].face;
      pressure_[index] = face.pressure;
      controller_[index] = face.absorbing_layer > 0 ? inputs.controller : nullptr;
    }
  }

  template <class Field>
  ROIL_INLINE auto incoming(const LinkState<Field>& at) const {
    using Real = typename Field::Real;
    const PressureController::State* controller = controller_[at.link.patch];
    const double pressure = pressure_[at.link.patch] + (controller ? controller->pressure : 0);
    const Real deficit = Real(3 * pressure) - at.field.moments(at.partner_cell)[moment::density];
    return at.interpolated + 2 * at.weight() * deficit;
  }

 private:
  /// By face. Only absorbing outlets have the controller.
  double pressure_[Patch::first_body];
  const PressureController::State* controller_[Patch::first_body];
};

}  // namespace roil::lbm
