#include "roil/driver/time/clock.hpp"

#include <gtest/gtest.h>

#include "roil/driver/loop/progress.hpp"
#include "roil/driver/time/schedule.hpp"

namespace roil::driver {
namespace {

TEST(Schedule, StaysOnItsStepsPastTwoToThe32) {
  const StagePlan plan{.name = "long", .length = {20'000'000'000}, .timestep = 0.002};
  const deck::Value every{.number = 0.7, .interval_type = deck::IntervalType::time};
  const Schedule schedule(&every);
  Clock clock;
  clock.tick(plan, {{350 * std::int64_t{50'000'000} - 3}});
  EXPECT_FALSE(schedule.falls_on(clock, plan));
  for (const std::int64_t expected : {3, 350, 350}) {
    const Span next = schedule.until_next(clock, plan);
    EXPECT_EQ(next.steps, expected);
    clock.tick(plan, {next});
    EXPECT_TRUE(schedule.falls_on(clock, plan));
  }
  EXPECT_EQ(clock.time, 35'000'001.4);
}

TEST(Progress, ShowsDurationsInTwoUnits) {
  EXPECT_EQ(format_duration(0.44), "0.4 s");
  EXPECT_EQ(format_duration(59.9), "59 s");
  EXPECT_EQ(format_duration(185), "3 min 05 s");
  EXPECT_EQ(format_duration(3660), "1 h 01 min");
  EXPECT_EQ(format_duration(2 * 86400 + 7 * 3600), "2 d 07 h");
}

}  // namespace
}  // namespace roil::driver
