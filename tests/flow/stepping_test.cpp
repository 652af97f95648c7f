// A lattice flow gives the same result on each device and storage, however it is split, resumed or
// read.

#include "flow/flows.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using lbm::Storage;

ROIL_TEST_ON_EACH_BACKEND(FlowStepping);

/// The largest difference in any cell, tracer or load. Scalars count as much as velocities a
/// hundred times smaller.
double max_difference(lbm::Engine& a, lbm::Engine& b, const lbm::Settings& settings) {
  double largest = 0;
  const auto note = [&](double difference) {
    largest = std::abs(difference) <= largest ? largest : std::abs(difference);
  };
  const auto ours = all_cells(a, settings), theirs = all_cells(b, settings);
  for (std::size_t k = 0; k < ours.size(); ++k) {
    note(norm(ours[k].velocity - theirs[k].velocity));
    note(ours[k].pressure - theirs[k].pressure);
    note(norm(ours[k].mean_velocity - theirs[k].mean_velocity));
  }
  const fluid::Region all{{}, settings.grid.cells};
  for (int scalar = 0; scalar < static_cast<int>(settings.scalars.size()); ++scalar) {
    const auto first = a.read_scalar(scalar, all), second = b.read_scalar(scalar, all);
    for (std::size_t k = 0; k < first.size(); ++k) note((first[k] - second[k]) / 100);
  }
  note(norm(a.read_tracers(0)[0].position - b.read_tracers(0)[0].position) / 100);
  note(norm(a.totals().loads[0].force - b.totals().loads[0].force) / 100);
  return largest;
}

TEST_P(FlowStepping, FollowsTheCpuInDoubleWithEachStorage) {
  Device cpu = Device::cpu();
  for_each_scheme(19, [&](const lbm::Collision& collision, int layers) {
    const lbm::Settings settings = tunnel({layers > 1 ? 51 : 135, 14, layers}, collision);
    const auto exact = engine_after(71, cpu, settings);
    EXPECT_GT(exact->totals().max_speed, 0.04);
    for (const auto& [storage, limit] :
         {std::pair{Storage::double_, 1e-9}, {Storage::single, 1e-6}, {Storage::half, 1e-3}}) {
      EXPECT_LT(max_difference(*engine_after(71, device(), settings, storage), *exact, settings),
                limit);
    }
  });
}

TEST_P(FlowStepping, IsTheSameHoweverItIsSplitOrResumed) {
  for_each_scheme(9, [&](const lbm::Collision& collision, int layers) {
    const lbm::Settings settings = tunnel({22, 12, layers}, collision);
    for (const Storage storage : {Storage::single, Storage::half}) {
      const auto whole = engine_after(21, device(), settings, storage),
                 first = engine_after(2, device(), settings, storage);
      first->totals();
      first->advance(19);
      whole->add_to_means(), first->add_to_means();
      first->advance(storage == Storage::half ? 4 : 11);
      Archive archive;
      first->save(archive);
      const auto second = lbm::Engine::create(device(), settings, storage);
      second->restore(archive);
      second->advance(70 - second->step());
      whole->advance(49);
      EXPECT_EQ(max_difference(*whole, *second, settings), 0);
      EXPECT_EQ(whole->change(), second->change());
    }
  });
}

TEST_P(FlowStepping, ResumesOnAnotherDeviceAndWithAnotherStorage) {
  Device cpu = Device::cpu();
  for_each_scheme(9, [&](const lbm::Collision& collision, int layers) {
    const lbm::Settings settings = tunnel({22, 12, layers}, collision);
    const auto first = engine_after(33, device(), settings, Storage::single);
    Archive archive;
    first->save(archive);
    const auto second = lbm::Engine::create(cpu, settings, Storage::double_);
    second->restore(archive);
    first->advance(20), second->advance(20);
    EXPECT_LT(max_difference(*first, *second, settings), 1e-6);
  });
}

TEST_P(FlowStepping, ReadsTheSameByRegionAndByList) {
  const lbm::Settings settings = tunnel({22, 12, 9}, lbm::find_collision("trt"));
  const auto engine = engine_after(50, device(), settings);
  const fluid::Region region{{1, 0, 0}, {7, 12, 3}, {3, 1, 4}};
  std::vector<Vec3<int>> cells(region.size());
  for (int k = 0; k < region.size(); ++k) cells[k] = region.cell(k);
  const auto by_region = engine->read(region), by_list = engine->read(cells);
  for (int k = 0; k < region.size(); ++k) {
    ASSERT_EQ(by_region[k].velocity, by_list[k].velocity);
    ASSERT_LT(norm(by_region[k].vorticity() - by_list[k].vorticity()), 1e-15);
  }
}

TEST_P(FlowStepping, NamesTheStepAndTheCellOfABlowUp) {
  for_each_scheme(3, [&](const lbm::Collision& collision, int layers) {
    auto settings = periodic_flow({21, 12, layers}, collision, 0.1);
    settings.acceleration = {0.01, 0, 0};
    try {
      engine_after(200, device(), settings, Storage::single);
      ADD_FAILURE() << "it ran on";
    } catch (const lbm::BlowUp& failure) {
      // The speed of sound is 0.577.
      EXPECT_EQ(failure.step, 58);
      EXPECT_TRUE(settings.grid.contains(failure.cell));
    }
  });
}

TEST_P(FlowStepping, IsRightBeyondTwoBillionValues) {
  if (GetParam() == "cpu") GTEST_SKIP() << "too slow";
  for (const char* name : {"trt", "regularized"}) {
    const lbm::Collision& collision = lbm::find_collision(name);
    const auto column = [&](int width) {
      auto settings = periodic_flow({width, width, 512}, collision, 0.1);
      settings.acceleration = {1e-4, 0, 0};
      set_faces(settings, 2, {lbm::Face::Type::wall},
                {lbm::Face::Type::wall, steady({0, 0.05, 0})});
      return engine_after(41, device(), settings, Storage::single)
          ->read(fluid::Region{{width - 1, width - 1, 0}, {1, 1, 512}});
    };
    const auto narrow = column(8), wide = column(704);
    EXPECT_GT(wide.back().velocity.y, 0.03);
    for (int z = 0; z < 512; ++z) ASSERT_LT(norm(wide[z].velocity - narrow[z].velocity), 1e-8) << z;
  }
}

}  // namespace
}  // namespace roil::testing
