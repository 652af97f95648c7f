#include "roil/driver/deck/common_keys.hpp"
#include "roil/driver/deck/dataset_output.hpp"
#include "roil/fluidsim/setup/key_helpers.hpp"

namespace roil::fluidsim {

using namespace deck;

std::vector<Key> output_keys() {
  const Key every = driver::every_key();
  const Key format = driver::format_key();
  const Key write =
      list_of(text("write", "the quantities")
                  .about("They add to `velocity` and `pressure`: `vorticity`, `q_criterion`, "
                         "`mean_velocity`, `mean_pressure`, `solid`, `temperature`, and passive "
                         "scalars by name. By default all scalars."))
          .or_single()
          .or_empty()
          .optional();
  std::vector<Key> planes;
  planes.reserve(axis_names.size());
  for (const char* axis : axis_names) planes.push_back(length_key(axis, "the plane").optional());
  const std::vector<Key> view = {
      every,
      write,
      corners_key("region", "the part to write")
          .about("It takes the cells whose centres lie within.")
          .optional(),
      record("slice", "one layer of cells", planes).about("Such as `{z: 0.2 m}`.").optional(),
      list_of(integer("stride", "write every nth cell").positive().at_most(1e6))
          .or_single()
          .by_default("1"),
      format};
  const Key line =
      record("line", "evenly spaced points",
             {point_key("from", "the first point"), point_key("to", "the last point"),
              integer("count", "the number of points").at_least(2).at_most(1e6).by_default("101")});
  return {record("fields", "the flow on the grid", view).optional(),
          table_of(record("views", "further parts of the flow", view)
                       .about("Each goes to `views/NAME.vtkhdf`, at its own pace."))
              .optional(),
          table_of(record("samples", "the flow at points",
                          {every, list_of(point_key("points", "the places")).or_else("line"),
                           line.optional(), write}))
              .optional(),
          record("surfaces", "the bodies with their loads", {every, format}).optional(),
          record("tracers", "the particles", {every, format}).optional(),
          record("spectra", "the energy and its flux, by wavenumber", {every}).optional(),
          record("means", "the running means",
                 {interval("every", "the time between their samples").by_default("20 steps")})
              .by_default("{}")};
}

}  // namespace roil::fluidsim
