#include <numbers>

#include "roil/device/backend.hpp"
#include "roil/flow/spectral/engine.hpp"
#include "support/backends.hpp"

namespace roil::testing {
namespace {

ROIL_TEST_ON_EACH_BACKEND(Spectral);

/// Eddies down to the smallest waves, with a buoyant scalar in large units, tracers and a forced
/// band, in a frame that turns unless the flow is flat.
struct TurbulentCase {
  explicit TurbulentCase(Vec3<int> cells) {
    const bool flat = cells.z == 1;
    const Vec3d size = cells.as<double>(), wave{two_pi / size.x, two_pi / size.y, two_pi / size.z};
    flow.grid = {cells, {true, true, true}, flat};
    flow.viscosity = 0.01;
    flow.scalars.push_back({.diffusivity = 0.02, .initial = [=](Vec3d p, double) {
                              return 1e5 * std::sin(dot(p, wave) + std::cos(3 * p.y * wave.y));
                            }});
    flow.buoyancy = flow::Buoyancy{{0, 1e-7, 0}, 0};
    flow.tracers.push_back({{{0.3, 1.7, 0.5}, size * 0.5, size * 0.97}});
    settings.rotation = flat ? Vec3d{} : Vec3d{0.01, 0.02, 0.03};
    settings.gradients = {{10, 20, 0}};
    settings.band = {1e-4, 0.2, 0.9};
    settings.initial_modes = spectral::random_velocity({cells, settings.edges}, 0.5, 1, 7);
  }

  /// Each kind of result, as a list of its own.
  std::vector<std::vector<double>> after_steps(Device& device) const {
    const auto engine = spectral::Engine::create(device, flow, settings);
    engine->start();
    std::vector<std::vector<double>> found(7);
    for (int step = 0; step < 2; ++step) {
      engine->step([&](double rate) { return found[0].emplace_back(rate), 0.1; }, {});
    }
    const Vec3<int> cells = flow.grid.cells;
    const fluid::Region layer{{0, 0, cells.z / 3}, {cells.x, cells.y, 1}};
    for (const flow::CellValues& cell : engine->read(layer)) {
      found[1].insert(found[1].end(), {cell.velocity.x, cell.velocity.y, cell.velocity.z});
      found[2].push_back(cell.pressure);
    }
    found[3] = engine->read_scalar(0, layer);
    for (const auto& [position, velocity] : engine->read_tracers(0))
      found[4].insert(found[4].end(), {velocity.x, velocity.y, velocity.z});
    const spectral::Totals totals = engine->totals();
    found[5] = {totals.kinetic_energy, totals.stretching_squared, totals.max_speed};
    for (const spectral::Shells::Row& row : engine->spectrum()) found[6].push_back(row.energy);
    return found;
  }

  static constexpr double two_pi = 2 * std::numbers::pi;
  flow::Description flow;
  spectral::Settings settings;
};

void expect_close(const std::vector<std::vector<double>>& found,
                  const std::vector<std::vector<double>>& expected, double tolerance) {
  for (std::size_t kind = 0; kind < found.size(); ++kind) {
    double errors = 0, squares = 0;
    for (std::size_t k = 0; k < found[kind].size(); ++k) {
      errors += std::pow(found[kind][k] - expected[kind][k], 2);
      squares += std::pow(expected[kind][k], 2);
    }
    EXPECT_LT(std::sqrt(errors / squares), tolerance) << "result " << kind;
  }
}

TEST_P(Spectral, FollowsTheCpuInDouble) {
  for (const Vec3<int> cells : {Vec3<int>{15, 22, 17}, {64, 21, 1}, {20, 18, 64}}) {
    SCOPED_TRACE(::testing::Message() << cells.x << " x " << cells.y << " x " << cells.z);
    TurbulentCase turbulence(cells);
    const auto single = turbulence.after_steps(device());
    turbulence.settings.is_double = true;
    Device cpu = Device::cpu();
    const auto exact = turbulence.after_steps(cpu);
    expect_close(single, exact, 2e-6);
    auto twice = turbulence.after_steps(device());
    // The rate, the tracers' velocity and the highest speed pass through floats.
    for (const int kind : {0, 4, 5}) twice[kind] = exact[kind];
    expect_close(twice, exact, 1e-13);
  }
}

TEST_P(Spectral, ShellsHoldAllEnergyAndTheFluxEndsAtZero) {
  for (const Vec3<int> cells : {Vec3<int>{15, 40, 17}, {50, 21, 1}}) {
    TurbulentCase turbulence(cells);
    turbulence.settings.is_double = true;
    const auto engine = spectral::Engine::create(device(), turbulence.flow, turbulence.settings);
    engine->start();
    const std::vector<spectral::Shells::Row> rows = engine->spectrum();
    double energy = 0;
    for (const spectral::Shells::Row& row : rows) energy += row.energy * rows[1].wavenumber;
    EXPECT_NEAR(energy, 0.5, 1e-13);
    EXPECT_GT(std::abs(rows[rows.size() / 3].flux), 1e-6);
    EXPECT_NEAR(rows.back().flux, 0, 1e-14);
  }
}

class FusedKernels : public ::testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(OfLength, FusedKernels, ::testing::Values(64, 128, 256, 512, 1024, 2048),
                         ::testing::PrintToStringParamName());

TEST_P(FusedKernels, AgreeWithTheLibraryAlongEachAxis) {
  const GpuSurvey survey = survey_gpus();
  if (survey.gpus.empty()) GTEST_SKIP() << survey.problem;
  Device device = Device::gpu(0);
  const int n = GetParam();
  const std::vector<Vec3<int>> grids = {{n, 64, 64}, {64, n, 64}, {64, 64, n},
                                        {n, 64, 9},  {n, 33, 1},  {64, n, 1}};
  for (const Vec3<int> cells : grids) {
    SCOPED_TRACE(::testing::Message() << cells.x << " x " << cells.y << " x " << cells.z);
    TurbulentCase turbulence(cells);
    const auto fused = turbulence.after_steps(device);
    turbulence.settings.use_fused_ffts = false;
    const auto plain = turbulence.after_steps(device);
    EXPECT_NE(fused[1], plain[1]);
    expect_close(fused, plain, 2e-6);
  }
}

/// With 64 KiB, as on compute capability 7.5, and with the 48 KiB that a block gets anywhere.
TEST_P(FusedKernels, ThoseForLessSharedMemoryAgreeToo) {
  const GpuSurvey survey = survey_gpus();
  if (survey.gpus.empty()) GTEST_SKIP() << survey.problem;
  const int n = GetParam();
  for (const Vec3<int> cells : {Vec3<int>{n, 33, 1}, {64, n, 1}, {64, n, 64}, {64, 64, n}}) {
    Device whole = Device::gpu(0);
    const TurbulentCase turbulence(cells);
    const auto expected = turbulence.after_steps(whole);
    for (const int kibibytes : {64, 48}) {
      SCOPED_TRACE(::testing::Message() << cells.x << " x " << cells.y << " x " << cells.z << " in "
                                        << kibibytes << " KiB");
      Device smaller = Device::gpu(0);
      smaller.backend().limits.shared_bytes_per_block = kibibytes << 10;
      expect_close(turbulence.after_steps(smaller), expected, 2e-6);
    }
  }
}

}  // namespace
}  // namespace roil::testing
