#pragma once

// Between a field and plain arrays.

#include "roil/flow/lbm/fields/sweep.hpp"
#include "roil/flow/lbm/flow_field.hpp"

namespace roil::lbm {

/// One of the four transfers between the field and plain arrays, whichever has its pointer set.
template <class Field, class Real>
struct Transfer {
  using Stored = typename Field::Stored;

  Field field;
  Conditions<Real> given;
  Cells cells;
  CellState* states;
  Stored* saved;
  const Moments<float>* moments;
  const double* restored;

  ROIL_HD void operator()(std::int64_t k) const {
    const std::int64_t size = given.grid.size();
    const std::int64_t index =
        cells.list ? cells.list[k] : ((cells.first + k) % size + size) % size;
    const Vec3<int> cell = given.grid.cell(index);
    const bool solid = given.kinds(index) >= Kinds::solid;
    const Surroundings<Real> around = given.template around<Real>(cell, 1);
    const Vec3<Real> half_force = Vec3<Real>{around.force[0], around.force[1], around.force[2]} / 2;

    Real values[Field::count]{};
    if (states) {
      const Moments<Real> m = field.moments(cell);
      const Vec3<Real> velocity = Vec3<Real>{m[moment::x], m[moment::y], m[moment::z]} - half_force;
      states[k] =
          solid ? CellState{} : CellState{velocity.template as<double>(), m[moment::density] / 3.0};
      return;
    }
    if (moments) {
      Moments<Real> m;
      for (int which = 0; which < moment::count; ++which) m[which] = moments[k][which];
      for (int axis = 0; axis < 3; ++axis) m[moment::x + axis] += half_force[axis];
      Field::values_of(m, values);
    }
    const auto dither = Dither<>::of(given.short_index(cell), ~0U);
    field.each_value(cell, [&](int value, Stored& stored) {
      const std::int64_t place = k * Field::count + value;
      if (saved) {
        saved[place] = solid ? Stored{} : stored;
      } else {
        stored =
            encode<Stored>(moments ? values[value] : Real(restored[place]), dither.of_value(value));
      }
    });
  }
};

/// Consecutive cells' values as they are stored, to or from a parcel of [value][cell].
template <class Field>
struct CopyCells {
  using Stored = typename Field::Stored;

  Field field;
  Grid grid;
  Cells cells;
  Stored* parcel;
  bool packs;

  ROIL_HD void operator()(std::int64_t k) const {
    const Vec3<int> cell = grid.cell(cells.first + k);
    Stored values[Field::count];
    field.each_value(cell, [&](int value, const Stored& stored) {
      values[value] = packs ? stored : parcel[value * cells.count + k];
    });
    field.each_value(cell, [&](int value, Stored& stored) {
      (packs ? parcel[value * cells.count + k] : stored) = values[value];
    });
  }
};

}  // namespace roil::lbm
