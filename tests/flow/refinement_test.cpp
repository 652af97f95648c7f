// Flows on refined grids.

#include <cmath>
#include <numbers>

#include "flow/flows.hpp"
#include "roil/model/geometry/voxelize/voxelize.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

using FaceType = lbm::Face::Type;

ROIL_TEST_ON_EACH_BACKEND(Refinement);

/// Lays the levels, and places the bodies in each box.
void refine(lbm::Settings& settings, const std::vector<fluid::LevelRequest>& requests,
            const std::vector<fluid::Shape>& shapes = {}) {
  settings.bodies.resize(shapes.size());
  for (const fluid::LevelBox& box : lay_levels(settings.grid, requests)) {
    std::vector<fluid::Solid> solids;
    solids.reserve(shapes.size());
    for (const fluid::Shape& shape : shapes)
      solids.push_back({transformed(shape, box.from_domain())});
    if (box.level == 0) {
      settings.placement = fluid::voxelize(box.grid, solids);
    } else {
      settings.refinements.push_back({box, fluid::voxelize(box.grid, solids)});
    }
  }
}

/// Calls `visit(point, values)` for the cells of all boxes.
template <class Visit>
void each_refined_cell(lbm::Engine& engine, const lbm::Settings& settings, Visit visit) {
  const std::vector<fluid::LevelBox> boxes = settings.boxes();
  for (int box = 0; box < std::ssize(boxes); ++box) {
    const fluid::Region all{{}, boxes[box].grid.cells};
    const std::vector<lbm::CellValues> values = engine.of_box(box).read(all);
    for (std::int64_t k = 0; k < all.size(); ++k)
      visit(boxes[box].to_domain(fluid::Grid::centre(all.cell(k))), values[k]);
  }
}

std::vector<double> refined_state(lbm::Engine& engine, const lbm::Settings& settings) {
  std::vector<double> state;
  each_refined_cell(engine, settings, [&](Vec3d /*point*/, const lbm::CellValues& cell) {
    state.insert(state.end(), {cell.velocity.x, cell.velocity.y, cell.velocity.z, cell.pressure});
  });
  const lbm::Totals totals = engine.totals();
  for (const lbm::Totals::Load& load : totals.loads)
    state.insert(state.end(), {load.force.x, load.torque.z});
  for (const lbm::Totals::Budget& budget : totals.budgets) state.push_back(budget.mean);
  for (const lbm::Engine::Tracer& tracer : engine.read_tracers(0))
    state.push_back(tracer.position.x);
  return state;
}

/// The tunnel of flows.hpp, with half of its sphere in a box that stands on the moving wall.
lbm::Settings refined_tunnel(int layers, const lbm::Collision& collision) {
  const Vec3<int> cells{22, 14, layers};
  lbm::Settings settings = tunnel(cells, collision);
  settings.scalars[1].diffusivity = 0.1;
  refine(settings, {{{{4, 0, 4}, {10, 8, 7}}, 1}}, {fluid::Sphere{cells.as<double>() * 0.45, 3.3}});
  return settings;
}

TEST_P(Refinement, AUniformFlowPassesEveryKindOfFaceUnchanged) {
  for_each_scheme(12, [&](const lbm::Collision& collision, int layers) {
    const Vec3d velocity{0.0625, 0, 0};
    lbm::Settings settings = periodic_flow({22, 12, layers}, collision, 0.002);
    set_faces(settings, 0, {FaceType::inlet, steady(velocity)}, {FaceType::outlet, {}, 0, 3});
    set_faces(settings, 1, {FaceType::wall, steady(velocity)}, {FaceType::slip});
    if (layers > 1) set_faces(settings, 2, {FaceType::slip}, {FaceType::wall, steady(velocity)});
    settings.initial_velocity = steady(velocity).velocity;
    refine(settings, {{{{0, 0, 0}, {4, 4, 4}}, 1},
                      {{{8, 8, 0}, {12, 12, 4}}, 1},
                      {{{18, 8, 8}, {22, 12, 12}}, 1},
                      {{{9, 0, 8}, {13, 4, 12}}, 1}});
    ASSERT_EQ(settings.refinements.size(), 4);
    double error = 0;
    each_refined_cell(
        *engine_after(6, device(), settings), settings,
        [&](Vec3d /*point*/, const lbm::CellValues& cell) {
          error = std::max({error, norm(cell.velocity - velocity), std::abs(cell.pressure)});
        });
    EXPECT_LT(error, 1e-14);
  });
}

TEST_P(Refinement, MassIsConservedWhereWallsAndBodiesCrossLevels) {
  for_each_scheme(14, [&](const lbm::Collision& collision, int layers) {
    lbm::Settings settings = periodic_flow({20, 16, layers}, collision, 0.01);
    set_faces(settings, 1, {FaceType::wall}, {FaceType::slip});
    settings.initial_velocity = [layers](Vec3d at, double /*step*/) {
      return Vec3d{0.04 + 0.02 * std::sin(at.y), 0.02 * std::cos(at.x + at.z),
                   layers > 1 ? 0.02 * std::sin(at.x) : 0};
    };
    refine(settings, {{{{4, 0, 4}, {10, 6, 9}}, 1}, {{{10, 11, 5}, {15, 16, 10}}, 1}},
           {fluid::Sphere{{10.2, 6.3, 8.8}, 2.4},
            fluid::Box::between({12.2, 9.3, -1}, {12.3, 13.4, 7.7})});
    // Halfway bounce-back loses no mass, so any loss would be the interface's.
    settings.conserves_mass = false;
    for (fluid::CutLink& link : settings.placement.links) link.fraction = 0.5;
    for (lbm::Refinement& each : settings.refinements) {
      for (fluid::CutLink& link : each.placement.links) link.fraction = 0.5;
    }
    const auto engine = engine_after(0, device(), settings);
    const double mass = engine->totals().mass;
    engine->advance(20);
    EXPECT_NEAR(engine->totals().mass, mass, 1e-14 * mass);
  });
}

TEST_P(Refinement, TheErrorOfADecayingVortexIsOfSecondOrder) {
  const auto error_with = [&](int cells) {
    const double k = 2 * std::numbers::pi / cells, speed = 0.5 / cells, viscosity = 0.02;
    const int steps = cells * cells / 4;
    lbm::Settings settings =
        periodic_flow({cells, cells, 1}, lbm::find_collision("cumulant"), viscosity);
    const auto exact = [=](Vec3d at, double step) {
      const double x = k * (at.x - speed * step), y = k * at.y;
      return Vec3d{speed, 0, 0} + Vec3d{std::sin(x) * std::cos(y), -std::cos(x) * std::sin(y), 0} *
                                      (speed * std::exp(-2 * viscosity * k * k * step));
    };
    settings.initial_velocity = exact;
    refine(settings, {{{Vec3d{0.25, 0.375, 0} * cells, Vec3d{0.625, 0.75, 0} * cells}, 1}});
    double squares = 0, count = 0;
    each_refined_cell(*engine_after(steps, device(), settings), settings,
                      [&](Vec3d point, const lbm::CellValues& cell) {
                        squares += norm_squared(cell.velocity - exact(point, steps));
                        ++count;
                      });
    return std::sqrt(squares / count) / speed;
  };
  const double coarse = error_with(24), fine = error_with(48);
  EXPECT_LT(fine, 0.004);
  EXPECT_GT(std::log2(coarse / fine), 1.8);
}

TEST_P(Refinement, AVortexCrossesLevelsWithItsPeakAtAlmostNoViscosity) {
  const auto peak_after_crossing = [&](const std::vector<fluid::LevelRequest>& requests) {
    constexpr double radius = 8, speed = 0.0625;
    lbm::Settings settings = periodic_flow({112, 64, 1}, lbm::find_collision("cumulant"), 1e-6);
    settings.initial_velocity = [](Vec3d at, double /*step*/) {
      const Vec3d from_axis = (at - Vec3d{28, 32, 0.5}) / radius;
      return Vec3d{speed, 0, 0} +
             Vec3d{-from_axis.y, from_axis.x, 0} * (0.03 * std::exp(-norm_squared(from_axis) / 2));
    };
    refine(settings, requests);
    double swirl = 0, vorticity = 0;
    for (const lbm::CellValues& cell :
         all_cells(*engine_after(896, device(), settings, lbm::Storage::single), settings)) {
      swirl = std::max(swirl, std::abs(cell.velocity.y));
      vorticity = std::max(vorticity, cell.vorticity().z);
    }
    return std::pair{swirl, vorticity};
  };
  const auto [swirl, vorticity] = peak_after_crossing({});
  // The vortex's axis runs along the box's edge.
  const auto [refined_swirl, refined_vorticity] =
      peak_after_crossing({{{{50, 32, 0}, {62, 44, 1}}, 2}});
  EXPECT_NEAR(refined_swirl / swirl, 1, 0.01);
  EXPECT_NEAR(refined_vorticity / vorticity, 1, 0.01);
}

TEST_P(Refinement, ABodyAcrossLevelsTakesTheForceThatDrivesTheFlow) {
  lbm::Settings settings = periodic_flow({20, 20, 1}, lbm::find_collision("trt"), 0.1);
  settings.acceleration = {1e-5, 0, 0};
  refine(settings, {{{{4, 4, 0}, {11, 16, 1}}, 1}}, {fluid::Sphere{{10, 10, 0.5}, 4.2}});
  const lbm::Totals totals = engine_after(3000, device(), settings)->totals();
  EXPECT_NEAR(totals.loads[0].force.x / (1e-5 * totals.volume), 1, 1e-3);
  EXPECT_NEAR(totals.loads[0].force.y, 0, 1e-12);
}

TEST_P(Refinement, HeatIsConductedAcrossLevelsAsOnOneGrid) {
  for (const int layers : {1, 12}) {
    lbm::Settings settings =
        periodic_flow({12, 12, layers}, lbm::find_collision("regularized"), 0.1);
    set_faces(settings, 0, {FaceType::wall}, {FaceType::wall});
    const auto linear = [](Vec3d point, double /*step*/) { return point.x; };
    const auto blob = [](Vec3d point, double /*step*/) {
      return std::exp(-norm_squared(point - Vec3d{4, 5, 3}) / 9);
    };
    settings.scalars = {{.diffusivity = 0.12, .initial = linear, .on_faces = {0.0, 12.0}},
                        {.diffusivity = 0.12, .initial = blob}};
    refine(settings, {{{{4, 4, 4}, {8, 8, 8}}, 1}});
    const auto engine = engine_after(0, device(), settings);
    const double amount = engine->totals().budgets[1].mean;
    engine->advance(40);
    EXPECT_NEAR(engine->totals().budgets[1].mean, amount, 1e-14);
    EXPECT_NEAR(engine->totals().budgets[0].inflows[1], 0.12 * 12 * layers, 0.002 * 12 * layers);
    const fluid::Region all{{}, settings.grid.cells};
    const std::vector<double> values = engine->read_scalar(0, all);
    for (std::int64_t k = 0; k < all.size(); ++k) ASSERT_NEAR(values[k], all.cell(k).x + 0.5, 0.1);
  }
}

TEST_P(Refinement, SmokeAndTracersAreCarriedThroughLevels) {
  const Vec3d velocity{0.0625, 0, 0};
  lbm::Settings settings = periodic_flow({64, 12, 1}, lbm::find_collision("regularized"), 0.01);
  settings.initial_velocity = steady(velocity).velocity;
  settings.scalars = {{.initial = [](Vec3d point, double /*step*/) {
    return std::exp(-std::pow((point.x - 12) / 6, 2));
  }}};
  settings.tracers = {{{{12, 6.1, 0.5}}}};
  refine(settings, {{{{28, 5, 0}, {32, 7, 1}}, 2}});
  const auto engine = engine_after(0, device(), settings);
  const double amount = engine->totals().budgets[0].mean;
  engine->advance(576);
  EXPECT_NEAR(engine->totals().budgets[0].mean, amount, 1e-12);
  EXPECT_NEAR(engine->read_tracers(0)[0].position.x, 48, 1e-9);
  const std::vector<double> row = engine->read_scalar(0, fluid::Region{{0, 6, 0}, {64, 1, 1}});
  EXPECT_NEAR(std::ranges::max_element(row) - row.begin(), 47.5, 1);
  EXPECT_GT(std::ranges::max(row), 0.8);
  EXPECT_GE(std::ranges::min(row), 0);
}

TEST_P(Refinement, ResumesWithTheSameBitsAndAgreesWithTheCpu) {
  for_each_scheme(12, [&](const lbm::Collision& collision, int layers) {
    const lbm::Settings settings = refined_tunnel(layers, collision);
    const std::vector<double> whole =
        refined_state(*engine_after(37, device(), settings), settings);

    Archive archive;
    engine_after(11, device(), settings)->save(archive);
    const auto resumed = lbm::Engine::create(device(), settings, lbm::Storage::double_);
    resumed->restore(archive);
    resumed->advance(26);
    EXPECT_TRUE(refined_state(*resumed, settings) == whole);

    if (!device().is_gpu()) return;
    Device cpu = Device::cpu();
    const std::vector<double> expected = refined_state(*engine_after(37, cpu, settings), settings);
    for (std::size_t k = 0; k < whole.size(); ++k) ASSERT_NEAR(whole[k], expected[k], 1e-6) << k;
  });
}

}  // namespace
}  // namespace roil::testing
