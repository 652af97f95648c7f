#pragma once

#include <variant>

#include "roil/device/stream.hpp"
#include "roil/flow/lbm/fields/moment_field.hpp"
#include "roil/flow/lbm/fields/population_field.hpp"

namespace roil::lbm {

template <class Stored>
using AnyField =
    std::variant<PopulationField<TwoTimes, 9, Stored>, PopulationField<TwoTimes, 19, Stored>,
                 PopulationField<Cumulant, 9, Stored>, PopulationField<Cumulant, 27, Stored>,
                 MomentField<9, Stored>, MomentField<19, Stored>>;

/// The cells that one thread takes at once. Tuned on an H100.
template <class Field>
constexpr int gpu_pack = sizeof(typename Field::Stored) * Field::buffers >= 8 ? 2 : 4;
/// The same on this CPU, for rows of so many cells.
int cpu_pack(std::size_t real_bytes, int row_cells);

/// The rows that a sweep takes.
struct Window {
  int first_y, end_y, first_z, end_z;
};

/// One step of their packs, as if there were no edges.
template <class Stored>
void sweep_on_cpu(const AnyField<Stored>& field, const Conditions<Arithmetic<Stored>>& given,
                  Window window);
template <class Stored>
void sweep_on_gpu(Stream& stream, const AnyField<Stored>& field,
                  const Conditions<Arithmetic<Stored>>& given, Window window);

}  // namespace roil::lbm
