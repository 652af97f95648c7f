// The choice of kernels for cards that the tests may never meet.

#include "roil/flow/spectral/transforms/fused_shapes.hpp"

#include <gtest/gtest.h>

namespace roil::testing {
namespace {

/// NVIDIA's published limits: a block's shared memory, and a multiprocessor's threads and blocks.
struct PublishedCard {
  int architecture, shared_kibibytes, threads, blocks;
  /// Expected: the pair kernel's launch bound, and the lanes for columns of 512, 1024 and 2048.
  int pair_blocks, lanes[3];

  GpuLimits limits() const { return {shared_kibibytes * 1024, threads, blocks, 1024, 65536}; }
};

class ComputeCapability : public ::testing::TestWithParam<PublishedCard> {};
INSTANTIATE_TEST_SUITE_P(, ComputeCapability,
                         ::testing::Values(PublishedCard{75, 64, 1024, 16, 16, {8, 2, 1}},
                                           PublishedCard{80, 163, 2048, 32, 28, {8, 4, 2}},
                                           PublishedCard{86, 99, 1536, 16, 16, {8, 4, 2}},
                                           PublishedCard{89, 99, 1536, 24, 24, {8, 4, 2}},
                                           PublishedCard{90, 227, 2048, 32, 28, {8, 4, 2}},
                                           PublishedCard{120, 99, 1536, 24, 24, {8, 4, 2}}),
                         [](const auto& card) { return std::to_string(card.param.architecture); });

TEST_P(ComputeCapability, HasAFusedKernelThatFitsForEachLength) {
  const PublishedCard card = GetParam();
  for (int length = 64; length <= 2048; length *= 2) {
    SCOPED_TRACE(length);
    EXPECT_TRUE(spectral::has_fused_kernels(card.limits(), length));
    const int lanes = spectral::column_lanes(card.limits(), length);
    EXPECT_EQ(lanes, card.lanes[length / 1024]);
    for (const auto block : {spectral::column_block(length, lanes), spectral::row_block(length)}) {
      EXPECT_LE(block.shared_bytes, card.shared_kibibytes * 1024);
      EXPECT_LE(block.threads, 1024);
    }
  }
  for (const int length : {32, 96, 4096})
    EXPECT_FALSE(spectral::has_fused_kernels(card.limits(), length)) << length;
  EXPECT_TRUE(fits(card.limits(), largest_fixed_block));
}

TEST_P(ComputeCapability, HoldsWhatTheLaunchBoundsAskFor) {
  const PublishedCard card = GetParam();
  const GpuLimits compiled = published_limits(card.architecture);
  EXPECT_EQ(compiled.shared_bytes_per_block, card.shared_kibibytes * 1024);
  EXPECT_EQ(resident_blocks(compiled, 32, 28), card.pair_blocks);
  EXPECT_EQ(resident_blocks(compiled, 32, 100), card.blocks);
  EXPECT_EQ(resident_blocks(compiled, 512, 100), card.threads / 512);
}

TEST(FusedShapes, GiveWayToTheLibraryWhereNoneFits) {
  // Three components of 2048 complex floats, and an eighth more in gaps, take 54 KiB.
  EXPECT_EQ(spectral::row_block(2048).shared_bytes, 54 * 1024);
  const GpuLimits small{48 * 1024, 1024, 16};
  EXPECT_FALSE(spectral::has_fused_kernels(small, 2048));
  EXPECT_TRUE(spectral::has_fused_kernels(small, 1024));
  EXPECT_EQ(spectral::column_lanes(small, 512), 4);
}

}  // namespace
}  // namespace roil::testing
