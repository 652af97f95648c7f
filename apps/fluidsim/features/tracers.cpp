// Tracer particles: where they start, their inertia, and `output.tracers`.

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/core.h>

#include "roil/driver/deck/common_keys.hpp"
#include "roil/fluidsim/features/features.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil::fluidsim {
namespace {

/// In all sets together.
constexpr int max_tracers = 100'000'000;

deck::Key tracers_key() {
  return deck::table_of(
      deck::record(
          "tracers", "sets of particles",
          {deck::integer("count", "their number")
               .about("They start at random places in the fluid. All sets together may have 100 "
                      "million.")
               .positive()
               .at_most(max_tracers)
               .or_else("points"),
           corners_key("region", "where they start").optional().only_with("count"),
           deck::list_of(point_key("points", "where they start")).optional(),
           deck::quantity("response_time", Quantity::time, "that of Stokes's drag")
               .about("With zero, they follow the fluid.")
               .at_least(0)
               .by_default("0 s", "0"),
           acceleration_key("gravity", "their acceleration, less buoyancy")
               .about("It needs a `response_time`.")
               .optional()})
          .about("One that leaves through an inlet or an outlet starts again where it began."));
}

deck::Key tracer_output_key() {
  return deck::record("tracers", "the particles", {driver::every_key(), driver::format_key()})
      .optional();
}

bool is_in_fluid(const Setup& setup, Vec3d point) {
  const std::vector<fluid::LevelBox> boxes = setup.flow.boxes();
  const int box = finest_box_at(boxes, point);
  const fluid::Grid& grid = boxes[box].grid;
  Vec3<int> cell = boxes[box].from_domain()(point).as<int>();
  for (int axis = 0; axis < 3; ++axis) cell[axis] = std::min(cell[axis], grid.cells[axis] - 1);
  return setup.flow.placement_in(box).solid[grid.index(cell)] == 0;
}

/// Uniformly random points in the fluid, by rejection sampling.
std::vector<Vec3d> scatter_tracers(const Setup& setup, const deck::Value& keys,
                                   SeededRandom& random) {
  const fluid::Bounds region = setup.domain.read_region(keys);
  std::vector<Vec3d> points;
  points.reserve(keys["count"].integer);
  for (int misses = 0; std::ssize(points) < keys["count"].integer; ++misses) {
    if (misses > 1'000'000) keys.fail("finds no fluid to start in; move its 'region'");
    Vec3d point{0, 0, 0.5};
    for (int axis = 0; axis < setup.domain.dimensions(); ++axis) {
      point[axis] = region.min[axis] + region.size()[axis] * random.uniform();
    }
    if (!is_in_fluid(setup, point)) continue;
    points.push_back(point);
    misses = 0;
  }
  return points;
}

std::vector<Vec3d> read_tracer_points(const Setup& setup, const deck::Value& list) {
  std::vector<Vec3d> points = setup.domain.read_points(list);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!is_in_fluid(setup, points[i])) list.children[i].fail("is in a body; move it out");
  }
  return points;
}

OutputRequest request_tracers(const deck::Value& keys, const Setup& setup) {
  const std::vector<flow::Tracers>& sets = setup.flow.tracers;
  if (sets.empty()) keys.fail("there are no 'tracers' at the deck's top");
  std::vector<std::int32_t> labels;
  for (int set = 0; set < std::ssize(sets); ++set) {
    labels.insert(labels.end(), sets[set].positions.size(), set);
  }
  const auto read = [&setup](flow::Readout& engine, std::int64_t) {
    frames::Values values(2);
    for (int set = 0; set < std::ssize(setup.flow.tracers); ++set) {
      for (const auto& [position, velocity] : engine.read_tracers(set)) {
        append_components(values[0], setup.domain.from_lattice(position));
        append_components(values[1], velocity * setup.velocity_unit());
      }
    }
    return values;
  };
  return request_dataset(
      "tracers", keys,
      {.geometry = frames::PolyData{.count = std::ssize(labels), .labels = {{"set", labels}}},
       .arrays = {{"position", 3}, {"velocity", 3}}},
      read);
}

void limit_tracer_count(const deck::Deck& deck) {
  const deck::Value* sets = deck.root.find("tracers");
  if (!sets) return;
  std::int64_t total = 0;
  for (const deck::Value& keys : sets->children) {
    const deck::Value* count = keys.find("count");
    total += count ? count->integer : std::ssize(keys["points"].children);
    if (total <= max_tracers) continue;
    (count ? *count : keys)
        .fail(fmt::format("makes {} tracers in all, and the limit is {} million; lower the counts",
                          total, max_tracers / 1'000'000));
  }
}

void read_tracers(Setup& setup) {
  const deck::Value* sets = setup.deck.root.find("tracers");
  if (!sets) return;
  SeededRandom random(setup.deck["seed"].integer);
  for (const deck::Value& keys : sets->children) {
    const deck::Value* points = keys.find("points");
    flow::Tracers set{
        points ? read_tracer_points(setup, *points) : scatter_tracers(setup, keys, random),
        keys["response_time"].number / setup.timestep};
    if (const deck::Value* gravity = keys.find("gravity")) {
      if (set.response_time == 0) gravity->fail("has no effect without a 'response_time'");
      set.gravity = setup.domain.read_vector(*gravity) / setup.acceleration_unit();
    }
    // Tracers don't act on the flow, so their random start matters only if they are written.
    if (!points && setup.deck["output"].find("tracers")) setup.uses_seed = true;
    setup.flow.tracers.push_back(std::move(set));
  }
}

void add_tracer_output(Setup& setup, OutputRequests& requests) {
  if (const deck::Value* keys = setup.deck["output"].find("tracers"))
    requests.push_back(request_tracers(*keys, setup));
}

void check_tracers(const Setup& setup, Warnings& warnings) {
  if (!setup.flow.tracers.empty() && !setup.deck["output"].find("tracers"))
    warnings.push_back(setup.deck["tracers"].located("are never written; add 'output.tracers'"));
}

}  // namespace

Feature tracers_feature() {
  return {.keys = {.top = {tracers_key().optional()}, .output = {tracer_output_key()}},
          .check_keys = limit_tracer_count,
          .complete = read_tracers,
          .add_outputs = add_tracer_output,
          .check = check_tracers};
}

}  // namespace roil::fluidsim
