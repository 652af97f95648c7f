#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <numbers>
#include <numeric>
#include <thread>

#include <gmock/gmock.h>

#include "roil/device/buffer.hpp"
#include "roil/device/fft/fft.hpp"
#include "roil/device/loops/atomics.hpp"
#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/loops/random.hpp"
#include "roil/device/loops/sort_and_scan.hpp"
#include "roil/device/loops/teams.hpp"
#include "roil/device/parallel_for.hpp"
#include "roil/device/transfers/snapshot_ring.hpp"
#include "support/backends.hpp"

namespace roil {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

ROIL_TEST_ON_EACH_BACKEND(DeviceCore);

struct Increment {
  int* values;
  ROIL_HD void operator()(int index) const { ++values[index]; }
};

TEST_P(DeviceCore, PoolsReportUseAndPeak) {
  Stream stream(device());
  {
    Buffer<double> first(stream, 1000);
    const Buffer<double> second = std::move(first);
    const Buffer<int> third(stream, 500);
    EXPECT_EQ(device().memory().bytes, 10000);
  }
  EXPECT_EQ(device().memory().bytes, 0);
  EXPECT_EQ(device().memory().peak_bytes, 10000);
  EXPECT_EQ(device().memory().allocations, 2);

  const int* block = PinnedBuffer<int>(device(), 300).data();
  EXPECT_EQ(PinnedBuffer<int>(device(), 300).data(), block);
  EXPECT_EQ(device().pinned_memory().peak_bytes, 1200);
}

TEST_P(DeviceCore, TooLittleMemoryNamesBothAmounts) {
  Stream stream(device());
  const auto names_amounts =
      ThrowsMessage<DeviceError>(AllOf(HasSubstr("65536.00 GiB needed"), HasSubstr("iB free")));
  EXPECT_THAT([&] { return Buffer<char>(stream, 1ULL << 46); }, names_amounts);
  EXPECT_THAT([&] { device().require_memory(1ULL << 46); }, names_amounts);
  EXPECT_THAT(Buffer<int>(stream, 2).download(stream), ElementsAre(0, 0));
}

TEST_P(DeviceCore, GraphRepeatsBothBranches) {
  Stream main(device()), side(device(), Stream::Priority::high);
  Event forked(device()), joined(device());
  Buffer<int> left(main, 1001), right(main, 1001);
  Graph graph(main, [&] {
    forked.record(main);
    side.wait(forked);
    parallel_for(main, "left", 1001, Increment{left.data()});
    parallel_for(side, "right", 1001, Increment{right.data()});
    joined.record(side);
    main.wait(joined);
    parallel_for(main, "right", 1001, Increment{right.data()});
  });
  graph.launch();
  graph.launch();
  device().start_profile();
  graph.launch();
  const auto times = device().stop_profile();

  EXPECT_THAT(left.download(main), Each(3));
  EXPECT_THAT(right.download(main), Each(6));
  ASSERT_EQ(times.size(), 2);
  EXPECT_EQ(times[1].name, "right");
  EXPECT_EQ(times[1].calls, 2);
  EXPECT_GT(times[1].seconds, 0);
}

TEST_P(DeviceCore, SortIsStableAndScanIsExclusive) {
  constexpr int count = 20011;
  std::vector<std::uint32_t> keys(count);
  std::vector<int> order(count), sums(count);
  std::iota(order.begin(), order.end(), 0);
  for (const int i : order) keys[i] = Random{1, 0}.words(0, i)[0] % 512;

  Stream stream(device());
  SortAndScan algorithms(stream, count);
  const Buffer<std::uint32_t> unsorted(stream, keys), sorted(stream, count);
  const Buffer<int> values(stream, order), result(stream, count);
  algorithms.sort_pairs(stream, unsorted.data(), values.data(), sorted.data(), result.data(), count,
                        9);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  EXPECT_EQ(result.download(stream), order);

  algorithms.exclusive_scan(stream, result.data(), result.data(), count);
  std::exclusive_scan(order.begin(), order.end(), sums.begin(), 0);
  EXPECT_EQ(result.download(stream), sums);
}

struct Moments {
  double count, first, second, fourth;
};

struct DrawNormals {
  AtomicArgMax* largest;
  ROIL_HD void operator()(int index, Moments& sums) const {
    largest->offer(static_cast<float>(index == 777), index);
    for (const double x : Random{42, 1}.normals(1LL << 40, index)) {
      sums = {sums.count + 1, sums.first + x, sums.second + x * x, sums.fourth + x * x * x * x};
    }
  }
};

TEST_P(DeviceCore, NormalNumbersHaveTheirMoments) {
  Stream stream(device());
  const Buffer<Moments> total(stream, 1);
  const Buffer<AtomicArgMax> largest(stream, 1);
  parallel_sum(stream, "draw", 250000, total.data(), DrawNormals{largest.data()});
  const Moments sums = total.download(stream)[0];
  EXPECT_EQ(sums.count, 1e6);
  EXPECT_NEAR(sums.first / 1e6, 0, 0.004);
  EXPECT_NEAR(sums.second / 1e6, 1, 0.006);
  EXPECT_NEAR(sums.fourth / 1e6, 3, 0.04);
  EXPECT_EQ(largest.download(stream)[0].index(), 777);
}

struct KnownAnswers {
  RandomWords* words;
  ROIL_HD void operator()(int index) const {
    words[index] =
        index == 0 ? philox({}, 0)
                   : philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0x299f31d0a4093822);
  }
};

TEST_P(DeviceCore, PhiloxGivesRandom123sKnownAnswers) {
  Stream stream(device());
  const Buffer<RandomWords> words(stream, 2);
  parallel_for(stream, "philox", 2, KnownAnswers{words.data()});
  EXPECT_THAT(words.download(stream),
              ElementsAre(RandomWords{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                          RandomWords{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

struct KeepMultiples {
  struct Scratch {};
  int* kept;
  ROIL_HD void operator()(int /*item*/, Scratch& /*scratch*/) const {
    int count = 0;
    for (int value = Team::lane(); value < 96; value += Team::size()) {
      const int place = Team::append(value % 19 == 0, count);
      if (value % 19 == 0) kept[place] = value;
    }
  }
};

TEST_P(DeviceCore, TeamAppendsInOrder) {
  Stream stream(device());
  const Buffer<int> kept(stream, 6);
  for_each_team(stream, "keep", 1, KeepMultiples{kept.data()});
  EXPECT_THAT(kept.download(stream), ElementsAre(0, 19, 38, 57, 76, 95));
}

template <class Real>
void transform_a_wave(Device& device, double tolerance) {
  constexpr int nx = 6, ny = 10, nz = 15, count = nx * ny * nz;
  std::vector<Real> wave(count);
  for (int i = 0; i < count; ++i) {
    const int x = i / (ny * nz), y = i / nz % ny, z = i % nz;
    wave[i] = std::sin(2 * std::numbers::pi * (1.0 * x / nx + 2.0 * y / ny + 3.0 * z / nz));
  }
  Stream stream(device);
  const Buffer<Real> grid(stream, wave);
  const Buffer<Complex<Real>> spectrum(stream, nx * ny * (nz / 2 + 1));
  const auto fft = RealFft<Real>::create(stream, {nx, ny, nz});
  fft->forward(grid.data(), spectrum.data());
  const Complex<Real> peak = spectrum.download(stream)[(ny + 2) * (nz / 2 + 1) + 3];
  EXPECT_NEAR(peak.imaginary / count, -0.5, tolerance);
  fft->inverse(spectrum.data(), grid.data());
  const std::vector<Real> back = grid.download(stream);
  for (int i = 0; i < count; ++i) ASSERT_NEAR(back[i] / count, wave[i], tolerance);
}

TEST_P(DeviceCore, FftFindsAWaveAndInverts) {
  transform_a_wave<float>(device(), 2e-6);
  transform_a_wave<double>(device(), 1e-14);
}

TEST_P(DeviceCore, SnapshotRingWaitsForItsConsumer) {
  Stream stream(device());
  SnapshotRing ring(stream, 16, 2);
  const auto send = [&](unsigned char value) {
    return ring.send(16, [&](std::byte* memory) { stream.fill(memory, value, 16); });
  };
  std::optional first = send(1);
  const auto second = send(2);
  std::atomic<int> consumed = 0;
  std::jthread consumer([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    consumed = static_cast<int>(first->wait()[15]);
    first.reset();
  });
  const auto third = send(3);
  EXPECT_EQ(consumed, 1);
  EXPECT_EQ(second.wait()[15], std::byte{2});
  EXPECT_EQ(third.wait()[15], std::byte{3});
}

TEST(Gpus, AnAbsentOneIsRefused) {
  const GpuSurvey survey = survey_gpus();
  EXPECT_EQ(survey.gpus.empty(), !survey.problem.empty());
  EXPECT_THROW(Device::gpu(static_cast<int>(survey.gpus.size())), DeviceError);
}

}  // namespace
}  // namespace roil
