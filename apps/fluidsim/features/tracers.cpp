// Particles: where they start, and their output.

#include <algorithm>

#include <fmt/core.h>

#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/output/output_request.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil::fluidsim {
namespace {

bool is_in_fluid(const Setup& setup, Vec3d point) {
  const fluid::Grid& grid = setup.domain.grid;
  Vec3<int> cell = point.as<int>();
  for (int axis = 0; axis < 3; ++axis) cell[axis] = std::min(cell[axis], grid.cells[axis] - 1);
  return setup.flow.placement.solid[grid.index(cell)] == 0;
}

std::vector<Vec3d> scatter_tracers(const Setup& setup, const deck::Value& keys,
                                   SeededRandom& random) {
  const fluid::Bounds region = setup.domain.region(keys);
  std::vector<Vec3d> places;
  places.reserve(keys["count"].integer);
  for (int misses = 0; std::ssize(places) < keys["count"].integer; ++misses) {
    if (misses > 1'000'000) keys.fail("finds no fluid to start in; move its 'region'");
    Vec3d place{0, 0, 0.5};
    for (int axis = 0; axis < setup.domain.dimensions(); ++axis) {
      place[axis] = region.min[axis] + region.size()[axis] * random.uniform();
    }
    if (!is_in_fluid(setup, place)) continue;
    places.push_back(place);
    misses = 0;
  }
  return places;
}

std::vector<Vec3d> list_tracers(const Setup& setup, const deck::Value& points) {
  std::vector<Vec3d> places = setup.domain.points(points);
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (!is_in_fluid(setup, places[i])) points.children[i].fail("is in a body; move it out");
  }
  return places;
}

}  // namespace

void limit_tracers(const deck::Deck& deck) {
  const deck::Value* sets = deck.root.find("tracers");
  if (!sets) return;
  std::int64_t total = 0;
  for (const deck::Value& keys : sets->children) {
    const deck::Value* count = keys.find("count");
    total += count ? count->integer : std::ssize(keys["points"].children);
    if (total <= most_tracers) continue;
    (count ? *count : keys)
        .fail(fmt::format("makes {} tracers in all, and the limit is {} million; lower the counts",
                          total, most_tracers / 1'000'000));
  }
}

void read_tracers(Setup& setup) {
  const deck::Value* sets = setup.deck.root.find("tracers");
  if (!sets) return;
  SeededRandom random(setup.deck["seed"].integer);
  for (const deck::Value& keys : sets->children) {
    const deck::Value* points = keys.find("points");
    lbm::Tracers set{points ? list_tracers(setup, *points) : scatter_tracers(setup, keys, random),
                     keys["response_time"].number / setup.timestep};
    if (const deck::Value* gravity = keys.find("gravity")) {
      if (set.response_time == 0) gravity->fail("has no effect without a 'response_time'");
      set.gravity = setup.domain.vector(*gravity) / setup.acceleration_unit();
    }
    setup.flow.tracers.push_back(std::move(set));
  }
}

OutputRequest request_tracers(const deck::Value& keys, const Setup& setup) {
  const std::vector<lbm::Tracers>& sets = setup.flow.tracers;
  if (sets.empty()) keys.fail("there are no 'tracers' at the deck's top");
  std::vector<std::int32_t> labels;
  for (int set = 0; set < std::ssize(sets); ++set) {
    labels.insert(labels.end(), sets[set].positions.size(), set);
  }
  const auto read = [&setup](flow::Readout& engine, std::int64_t) {
    frames::Values values(2);
    for (int set = 0; set < std::ssize(setup.flow.tracers); ++set) {
      for (const auto& [position, velocity] : engine.read_tracers(set)) {
        append(values[0], setup.domain.from_lattice(position));
        append(values[1], velocity * setup.velocity_unit());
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

}  // namespace roil::fluidsim
