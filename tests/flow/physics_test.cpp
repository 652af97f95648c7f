// Flows with known solutions. Most run with every registered collision, so a new one is tested by
// its registration.

#include <numbers>

#include "flow/flows.hpp"
#include "roil/model/geometry/voxelize/voxelize.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using lbm::Collision;
using FaceType = lbm::Face::Type;

ROIL_TEST_ON_EACH_BACKEND(Flows);

lbm::CellValues at(lbm::Engine& engine, Vec3<int> cell) {
  return engine.read(std::vector{cell}).front();
}

/// The viscosity that a decaying shear wave shows, over the one asked for.
double viscosity_ratio(Device& device, lbm::Settings settings, Vec3d waves, int steps,
                       lbm::Storage storage) {
  Vec3d k;
  for (int axis = 0; axis < 3; ++axis)
    k[axis] = 2 * std::numbers::pi * waves[axis] / settings.grid.cells[axis];
  const Vec3d across = cross(k, {0, 0, 1}), amplitude = across * (0.02 / norm(across));
  settings.initial_velocity = [=](Vec3d point, double /*step*/) {
    return amplitude * std::sin(dot(k, point));
  };
  const auto engine = engine_after(0, device, settings, storage);
  const double before = engine->totals().kinetic_energy;
  engine->advance(steps);
  return std::log(before / engine->totals().kinetic_energy) /
         (2 * norm_squared(k) * steps * settings.viscosity);
}

TEST_P(Flows, AnObliqueShearWaveDecaysAtItsRate) {
  for_each_scheme(36, [&](const Collision& collision, int layers) {
    const auto settings = periodic_flow({37, 34, layers}, collision, 0.05);
    EXPECT_NEAR(viscosity_ratio(device(), settings, {1, 1, layers > 1 ? 1.0 : 0}, 101,
                                lbm::Storage::single),
                1, 0.015);
  });
}

/// Random rounding scatters the result by about 0.25% on a grid as small as this.
TEST_P(Flows, HalfPrecisionKeepsASmallViscosity) {
  for_each_scheme(16, [&](const Collision& collision, int layers) {
    const auto settings = periodic_flow({32, 128 / layers, layers}, collision, 0.001);
    EXPECT_NEAR(viscosity_ratio(device(), settings, {1, 0, 0}, 2500, lbm::Storage::half), 1, 0.01);
  });
}

TEST_P(Flows, TaylorGreenVorticesStartWithTheirPressureAndMakeNoSound) {
  for_each_scheme(2, [&](const Collision& collision, int layers) {
    constexpr double speed = 0.03, k = 2 * std::numbers::pi / 48, viscosity = 0.01;
    auto settings = periodic_flow({48, 48, layers}, collision, viscosity);
    settings.initial_velocity = [=](Vec3d p, double /*step*/) {
      return Vec3d{std::sin(k * p.x) * std::cos(k * p.y), -std::cos(k * p.x) * std::sin(k * p.y),
                   0} *
             speed;
    };
    const auto engine = engine_after(0, device(), settings);
    for (int step = 0; step < 60; step += 7, engine->advance(7)) {
      const double expected =
          speed * speed / 2 * std::cos(k) * std::exp(-4 * viscosity * k * k * step);
      EXPECT_NEAR(at(*engine, {0, 0, 0}).pressure / expected, 1, 0.02) << "step " << step;
    }
    const lbm::Totals totals = engine->totals();
    EXPECT_NEAR(totals.dissipation / (4 * viscosity * k * k * totals.kinetic_energy), 1, 0.01);
    EXPECT_NEAR(totals.enstrophy / (2 * k * k * totals.kinetic_energy), 1, 0.01);
  });
}

TEST_P(Flows, AForceAndAMovingWallDriveAParabolaAcrossEachAxis) {
  for_each_scheme(3, [&](const Collision& collision, int layers) {
    for (int axis = 0; axis < (layers > 1 ? 3 : 2); ++axis) {
      constexpr double width = 16, viscosity = 0.1, force = 3e-5, speed = 0.01;
      Vec3<int> cells{3, 3, layers};
      Vec3d along{};
      cells[axis] = width;
      along[axis == 0 ? 1 : 0] = 1;
      auto settings = periodic_flow(cells, collision, viscosity);
      settings.acceleration = along * force;
      set_faces(settings, axis, {FaceType::wall}, {FaceType::wall, steady(along * speed)});
      const auto values = all_cells(*engine_after(4001, device(), settings), settings);
      for (int index = 0; index < settings.grid.size(); ++index) {
        const double y = settings.grid.cell(index)[axis] + 0.5;
        const double exact = force / (2 * viscosity) * y * (width - y) + speed * y / width;
        ASSERT_LT(norm(values[index].velocity - along * exact),
                  collision.name == "trt" ? 1e-8 : 3e-5)
            << axis;
      }
    }
  });
}

TEST_P(Flows, ASlipFaceIsAPlaneOfSymmetry) {
  for_each_scheme(3, [&](const Collision& collision, int layers) {
    const auto channel = [&](int width, FaceType top) {
      auto settings = periodic_flow({13, width, layers}, collision, 0.03);
      const lbm::Motion jet{[](Vec3d p, double /*step*/) {
        return Vec3d{2e-4 * p.y * (16 - p.y), 0, 0};
      }};
      set_faces(settings, 0, {FaceType::inlet, jet}, {FaceType::outlet});
      set_faces(settings, 1, {FaceType::wall}, {top});
      return engine_after(151, device(), settings)->read(fluid::Region{{}, {13, 8, layers}});
    };
    const auto whole = channel(16, FaceType::wall), half = channel(8, FaceType::slip);
    for (std::size_t k = 0; k < half.size(); ++k)
      ASSERT_LT(norm(whole[k].velocity - half[k].velocity), 1e-14);
  });
}

TEST_P(Flows, AChannelCarriesItsInflowToTheOutletsPressure) {
  for_each_scheme(2, [&](const Collision& collision, int layers) {
    constexpr double viscosity = 0.05, curvature = 2e-4, pressure = 2e-3;
    auto settings = periodic_flow({41, 16, layers}, collision, viscosity);
    const auto profile = [](Vec3d p, double /*step*/) {
      return Vec3d{curvature * p.y * (16 - p.y), 0, 0};
    };
    set_faces(settings, 0, {FaceType::inlet, {profile}}, {FaceType::outlet, {}, pressure});
    set_faces(settings, 1, {FaceType::wall}, {FaceType::wall});
    settings.ramp_steps = 500;
    const auto engine = engine_after(4000, device(), settings);
    const double drop = 2 * curvature * viscosity;
    for (const Vec3<int> cell : {Vec3<int>{10, 8, 0}, {30, 3, 0}, {40, 8, 0}, {40, 1, 0}}) {
      const lbm::CellValues found = at(*engine, cell);
      EXPECT_LT(norm(found.velocity - profile(fluid::Grid::centre(cell), 0)), 0.01 * 64 * curvature)
          << cell.x;
      EXPECT_NEAR(found.pressure, pressure + drop * (40.5 - cell.x), 0.015 * 41 * drop) << cell.x;
    }
  });
}

TEST_P(Flows, AnAbsorbingOutletLetsSoundOut) {
  for_each_scheme(2, [&](const Collision& collision, int layers) {
    constexpr double speed = 0.02;
    auto settings = periodic_flow({100, 2, layers}, collision, 0.002);
    set_faces(settings, 0, {FaceType::inlet, steady({speed, 0, 0})}, {FaceType::outlet, {}, 0, 10});
    // The start sends a long wave as strong as the flow. Sound crosses eight times in 1,400 steps.
    settings.ramp_steps = 150;
    for (const auto& cell : all_cells(*engine_after(1400, device(), settings), settings)) {
      ASSERT_NEAR(cell.velocity.x, speed, 0.02 * speed);
    }
  });
}

TEST_P(Flows, ABodyFadesIntoTheInitialFlowAndItsForceDoesNotFlicker) {
  for (const double ramp : {0, 500}) {
    const Vec3d stream{0.05, 0, 0};
    auto settings = periodic_flow({64, 24, 1}, lbm::find_collision("cumulant"), 0.03);
    set_faces(settings, 0, {FaceType::inlet, steady(stream)}, {FaceType::outlet, {}, 0, 6});
    settings.initial_velocity = steady(stream).velocity;
    settings.placement =
        fluid::voxelize(settings.grid, {{fluid::Box::between({20, 9, -1}, {25, 15, 2})}});
    settings.bodies.resize(1);
    settings.ramp_steps = ramp;
    const auto engine = engine_after(5, device(), settings);
    const auto drag_after = [&](int steps) {
      engine->advance(steps);
      return engine->totals().loads[0].force.x;
    };
    const double early = drag_after(0), even = drag_after(995), odd = drag_after(1);
    EXPECT_NEAR(odd / even, 1, 0.005);
    EXPECT_EQ(std::abs(early) < 0.001 * even, ramp > 0);
  }
}

TEST_P(Flows, ABodyFadesInStablyWhereverItsWallsLie) {
  for (const double rear : {25.125, 25.375, 25.625, 25.875}) {
    const Vec3d stream{0.085, 0, 0};
    auto settings = periodic_flow({48, 32, 1}, lbm::find_collision("regularized"), 1e-5);
    set_faces(settings, 0, {FaceType::inlet, steady(stream)}, {FaceType::outlet, {}, 0, 6});
    settings.smagorinsky_constant = 0.1;
    settings.initial_velocity = steady(stream).velocity;
    settings.placement =
        fluid::voxelize(settings.grid, {{fluid::Box::between({12, 9, -1}, {rear, 23, 2})}});
    settings.bodies.resize(1);
    settings.ramp_steps = 30000;
    EXPECT_LT(engine_after(3000, device(), settings)->totals().max_speed, 0.1) << rear;
  }
}

TEST_P(Flows, AClosedBoxKeepsItsMass) {
  for_each_scheme(7, [&](const Collision& collision, int layers) {
    auto settings = periodic_flow({11, 10, layers}, collision, 0.02);
    set_faces(settings, 0, {FaceType::wall, steady({0, 0.03, 0})}, {FaceType::slip});
    set_faces(settings, 1, {FaceType::wall}, {FaceType::wall, steady({0.05, 0, 0})});
    if (layers > 1) set_faces(settings, 2, {FaceType::slip}, {FaceType::wall});
    const lbm::Totals totals = engine_after(501, device(), settings)->totals();
    EXPECT_GT(totals.max_speed, 0.02);
    EXPECT_NEAR(totals.mass / settings.grid.size(), 1, 1e-14);
  });
}

TEST_P(Flows, NothingRattlesInAGapOfOneCell) {
  for_each_scheme(2, [&](const Collision& collision, int layers) {
    auto settings = periodic_flow({4, 5, layers}, collision, 0.001);
    set_faces(settings, 1, {FaceType::wall}, {FaceType::wall});
    settings.initial_velocity = steady({0, 0.01, 0}).velocity;
    settings.placement =
        fluid::voxelize(settings.grid, {{fluid::Box::between({-1, 0.7, -1}, {5, 6, 3})}});
    settings.bodies.resize(1);
    EXPECT_LT(engine_after(100, device(), settings)->totals().max_speed, 1e-6);
  });
}

TEST_P(Flows, ABodysWallsLieBetweenTheCellsAndBearTheForceOnTheFluid) {
  for_each_scheme(2, [&](const Collision& collision, int layers) {
    constexpr double low = 1.2, high = 17.7, viscosity = 0.1, force = 3e-5;
    auto settings = periodic_flow({3, 20, layers}, collision, viscosity);
    settings.acceleration = {force, 0, 0};
    settings.placement =
        fluid::voxelize(settings.grid, {{fluid::Box::between({-1, high, -1}, {4, low + 20, 3})}});
    settings.bodies.resize(1);
    const auto engine = engine_after(4000, device(), settings);
    for (const int y : {1, 9, 17}) {
      const double exact = force / (2 * viscosity) * (y + 0.5 - low) * (high - y - 0.5);
      EXPECT_NEAR(at(*engine, {0, y, 0}).velocity.x, exact, 1e-4) << y;
    }
    EXPECT_NEAR(engine->totals().loads[0].force.x / (force * 3 * 17 * layers), 1, 1e-5);
  });
}

TEST_P(Flows, ASpinningDiscInARingFeelsCouettesTorque) {
  for (const Collision& collision : lbm::collisions()) {
    constexpr double inner = 8.3, outer = 18.6, rate = 1e-3, viscosity = 0.1;
    const Vec3d centre{20.2, 19.9, 0.5};
    auto settings = periodic_flow({40, 40, 1}, collision, viscosity);
    settings.placement = fluid::voxelize(
        settings.grid, {{fluid::Sphere{centre, inner}}, {fluid::Sphere{centre, outer}, true}});
    settings.bodies = {{{[=](Vec3d p, double /*step*/) {
                          return cross(Vec3d{0, 0, rate}, p - centre);
                        }},
                        centre},
                       {{}, centre}};
    const auto loads = engine_after(2000, device(), settings)->totals().loads;
    const double exact =
        4 * std::numbers::pi * viscosity * rate / (1 / (inner * inner) - 1 / (outer * outer));
    EXPECT_NEAR(loads[0].torque.z / exact, -1, 0.015);
    EXPECT_NEAR(loads[1].torque.z / exact, 1, 0.015);
  }
}

TEST_P(Flows, TheSubgridModelAddsSmagorinskysViscosity) {
  for_each_scheme(2, [&](const Collision& collision, int layers) {
    constexpr double viscosity = 0.01, constant = 0.8, shear = 0.01;
    auto settings = periodic_flow({4, 10, layers}, collision, viscosity);
    settings.smagorinsky_constant = constant;
    set_faces(settings, 1, {FaceType::wall}, {FaceType::wall, steady({8 * shear, 0, 0})});
    settings.placement =
        fluid::voxelize(settings.grid, {{fluid::Box::between({-1, -1, -1}, {5, 2, 3})}});
    settings.bodies.resize(1);
    const double stress =
        engine_after(6000, device(), settings)->totals().loads[0].force.x / (4 * layers);
    EXPECT_NEAR(stress / shear / (viscosity + constant * constant * shear), 1, 0.005);
  });
}

TEST_P(Flows, TheQrModelLeavesLaminarShearAloneAndDrainsStretchedFlow) {
  constexpr double constant = 0.083, viscosity = 0.002;
  const auto energy_after = [&](lbm::Settings settings, int steps, double qr_constant) {
    settings.qr_constant = qr_constant;
    return engine_after(steps, device(), settings)->totals().kinetic_energy;
  };
  auto shear = periodic_flow({4, 16, 2}, lbm::find_collision("cumulant"), viscosity);
  shear.initial_velocity = [](Vec3d at, double /*step*/) {
    return Vec3d{0.05 * std::sin(at.y * std::numbers::pi / 8), 0, 0};
  };
  EXPECT_NEAR(energy_after(shear, 200, constant) / energy_after(shear, 200, 0), 1, 1e-4);

  for (const Collision& collision : lbm::collisions()) {
    SCOPED_TRACE(collision.name);
    // The ABC flow keeps its shape. Its strain has only the three shear components.
    constexpr int cells = 24, steps = 20;
    constexpr double k = 2 * std::numbers::pi / cells, speed = 0.02;
    auto abc = periodic_flow({cells, cells, cells}, collision, viscosity);
    abc.initial_velocity = [](Vec3d at, double /*step*/) {
      at *= k;
      return Vec3d{std::sin(at.z) + std::cos(at.y), std::sin(at.x) + std::cos(at.z),
                   std::sin(at.y) + std::cos(at.x)} *
             speed;
    };
    // The model dissipates 2 ν S:S = 4 C max(r, 0).
    double drain = 0;
    for (std::int64_t index = 0; index < abc.grid.size(); ++index) {
      const Vec3d at = fluid::Grid::centre(abc.grid.cell(index)) * k;
      const auto strain = [](double a, double b) {
        return speed * k * (std::cos(a) - std::sin(b)) / 2;
      };
      drain += 4 * constant *
               std::max(-2 * strain(at.x, at.y) * strain(at.y, at.z) * strain(at.z, at.x), 0.0);
    }
    drain *= steps / static_cast<double>(abc.grid.size());
    EXPECT_NEAR((energy_after(abc, steps, 0) - energy_after(abc, steps, constant)) / drain, 1, 0.1);
  }
}

TEST_P(Flows, HeatDiffusesBetweenHeldWalls) {
  for (const double diffusivity : {0.05, 0.7}) {
    auto settings = periodic_flow({3, 10, 2}, lbm::find_collision("trt"), 0.1);
    set_faces(settings, 1, {FaceType::wall}, {FaceType::wall});
    settings.scalars = {{diffusivity,
                         [](Vec3d /*point*/, double /*step*/) { return 300.0; },
                         {},
                         {{{}, {}, 310.0, 300.0}}}};
    const auto engine = engine_after(4001, device(), settings);
    EXPECT_NEAR(engine->read_scalar(0, fluid::Region{{1, 2, 1}, {1, 1, 1}}).front(), 307.5, 1e-6);
    const lbm::Totals::Budget budget = engine->totals().budgets[0];
    EXPECT_NEAR(budget.mean, 305, 1e-6);
    EXPECT_NEAR(budget.inflows[2], 6 * diffusivity, 1e-6);
    EXPECT_NEAR(budget.inflows[3], -6 * diffusivity, 1e-6);
  }
}

TEST_P(Flows, AStreamCarriesSmokeAndTracers) {
  const Vec3d stream{0.08, -0.04, 0}, start{10, 20, 0.5}, gravity{0, -1e-3, 0};
  auto settings = periodic_flow({40, 40, 1}, lbm::find_collision("regularized"), 0.05);
  settings.initial_velocity = [=](Vec3d /*point*/, double /*step*/) { return stream; };
  settings.scalars = {
      {0, [=](Vec3d point, double /*step*/) { return norm(point - start) < 5 ? 1.0 : 0.0; }}};
  settings.tracers = {{{start}}, {{start}, 20, gravity}};
  const auto engine = engine_after(200, device(), settings);

  const std::vector<double> smoke = engine->read_scalar(0, fluid::Region{{}, settings.grid.cells});
  Vec3d moment{};
  double total = 0;
  for (int index = 0; index < settings.grid.size(); ++index) {
    ASSERT_TRUE(smoke[index] > -1e-6 && smoke[index] < 1 + 1e-6) << smoke[index];
    moment += fluid::Grid::centre(settings.grid.cell(index)) * smoke[index];
    total += smoke[index];
  }
  const Vec3d end = start + stream * 200.0;
  EXPECT_NEAR(total, 80, 1e-6);
  EXPECT_LT(norm(moment / total - end), 0.05);
  EXPECT_LT(norm(engine->read_tracers(0).front().position - end), 1e-4);
  EXPECT_LT(norm(engine->read_tracers(1).front().position - end -
                 gravity * 20.0 * (180 + 20 * std::exp(-10))),
            1e-4);
}

}  // namespace
}  // namespace roil::testing
