#include "roil/md/forces/pme/small_grid.hpp"

#include <algorithm>
#include <random>

#include "roil/device/buffer.hpp"
#include "support/backends.hpp"

#if ROIL_HAS_CUDA
namespace roil::testing {
namespace {

/// Through FFTW.
std::vector<float> potential_of(std::vector<float> grid, const md::Influence<float>& influence) {
  const auto [nx, ny, nz] = influence.size;
  Device cpu = Device::cpu();
  Stream stream(cpu);
  Buffer<float> real(stream, grid);
  Buffer<Complex<float>> spectrum(stream, nx * ny * (nz / 2 + 1));
  const auto fft = RealFft<float>::create(stream, {nx, ny, nz});
  fft->forward(real.data(), spectrum.data());
  for (int k = 0; k < static_cast<int>(spectrum.size()); ++k) {
    const int row = k / (nz / 2 + 1);
    const float green = influence({row / ny, row % ny, k % (nz / 2 + 1)});
    spectrum.data()[k].real *= green;
    spectrum.data()[k].imaginary *= green;
  }
  fft->inverse(spectrum.data(), real.data());
  return real.download(stream);
}

TEST(SmallGrid, GivesThePotentialOfTheGeneralPathOnTheGpu) {
  if (survey_gpus().gpus.empty()) GTEST_SKIP() << "no GPU";
  Device gpu = Device::gpu(0);
  Stream stream(gpu);
  std::mt19937 random(1);
  EXPECT_FALSE(md::is_small_grid({98, 48, 48}));
  for (const Vec3<int> size : {Vec3<int>{10, 12, 8},
                               {48, 48, 48},
                               {56, 54, 60},
                               {84, 96, 44},
                               {100, 14, 28},
                               {18, 90, 112}}) {
    ASSERT_TRUE(md::is_small_grid(size));
    // The box is skewed only where the shortest waves, whose sign is open, have died out.
    const float skew = size.x == 48 ? 0.3F : 0;
    md::Cell<float> cell{};
    cell.reciprocal[0] = Vec3<float>{1, skew, skew} / size.x;
    cell.reciprocal[1] = Vec3<float>{0, 1, -skew} / size.y;
    cell.reciprocal[2] = Vec3<float>{0, 0, 1} / size.z;
    const float decay = skew > 0 ? 60 : 3;
    const std::vector<float> ones(size.x + size.y + size.z, 1);
    std::vector<float> charges(size.x * size.y * size.z);
    std::ranges::generate(charges, [&] { return std::normal_distribution<float>()(random); });

    const Buffer<md::Cell<float>> cells(stream, std::vector{cell});
    const Buffer<float> factors(stream, ones), grid(stream, charges),
        result(stream, charges.size());
    const Buffer<Complex<float>> work(stream, charges.size() / 2);
    md::solve_small_grid(stream, {cells.data(), size, decay, factors.data()}, grid.data(),
                         work.data(), result.data());

    const std::vector<float> found = result.download(stream);
    const std::vector<float> expected = potential_of(charges, {&cell, size, decay, ones.data()});
    double error = 0, total = 0;
    for (std::size_t k = 0; k < found.size(); ++k) {
      error += md::square(found[k] - expected[k]);
      total += md::square(expected[k]);
    }
    EXPECT_LT(std::sqrt(error / total), 5e-6) << size.x;
    EXPECT_EQ(grid.download(stream), std::vector<float>(charges.size()));
  }
}

}  // namespace
}  // namespace roil::testing
#endif
