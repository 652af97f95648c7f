#include <cstdlib>
#include <thread>

#include <gmock/gmock.h>

#include "roil/device/backend.hpp"
#include "roil/device/buffer.hpp"
#include "roil/device/gpu_identity.hpp"
#include "roil/device/ranks/launcher.hpp"

namespace roil {
namespace {

class GpuLimitsOfCard : public ::testing::Test {
 protected:
  void SetUp() override {
    if (survey_gpus().gpus.empty()) GTEST_SKIP() << "no GPU";
  }
};

TEST_F(GpuLimitsOfCard, AreNoLessThanItsKernelsWereCompiledFor) {
  const GpuInfo gpu = survey_gpus().gpus.front();
  const GpuLimits queried = limits_of(Device::gpu(0)),
                  published = published_limits(10 * gpu.compute_major + gpu.compute_minor);
  EXPECT_GE(queried.shared_bytes_per_block, published.shared_bytes_per_block);
  EXPECT_GE(queried.threads_per_multiprocessor, published.threads_per_multiprocessor);
  EXPECT_GE(queried.blocks_per_multiprocessor, published.blocks_per_multiprocessor);
  EXPECT_THAT(gpu_uuid(0),
              ::testing::MatchesRegex("GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
}

/// As the members of an ensemble do.
TEST_F(GpuLimitsOfCard, WithoutPoolsThreadsAllocateWhileOthersRecordGraphs) {
  const auto work = [] {
    Device device = Device::gpu(0);
    device.backend().limits.has_memory_pools = false;
    Stream stream(device);
    for (unsigned char round = 1; round <= 50; ++round) {
      const Buffer<unsigned char> values(stream, 1000);
      Graph graph(stream, [&] { stream.fill(values.data(), round, values.size()); });
      graph.launch();
      EXPECT_THAT(values.download(stream), ::testing::Each(round));
    }
    EXPECT_THROW(Buffer<char>(stream, 1ULL << 46), DeviceError);
    EXPECT_EQ(device.memory().bytes, 0);
  };
  const std::jthread first(work), second(work), third(work);
}

TEST(GpuAwareMpi, IsUsedOnlyIfTheUserAsksAndTheLibraryCan) {
  setenv("ROIL_GPU_AWARE_MPI", "1", 1);
  EXPECT_TRUE(uses_gpu_aware_mpi(true));
  EXPECT_FALSE(uses_gpu_aware_mpi(false));
  setenv("ROIL_GPU_AWARE_MPI", "0", 1);
  EXPECT_FALSE(uses_gpu_aware_mpi(true));
  unsetenv("ROIL_GPU_AWARE_MPI");
  EXPECT_FALSE(uses_gpu_aware_mpi(true));
}

}  // namespace
}  // namespace roil
