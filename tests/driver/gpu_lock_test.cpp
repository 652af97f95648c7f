// Which card a run takes, among made-up ones and with a mock of nvidia-smi.

#include "roil/driver/cluster/gpu_lock.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <list>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <unistd.h>

namespace roil::driver {
namespace {

class FourCards : public ::testing::Test {
 protected:
  FourCards() {
    for (const char* end : {"-0", "-1", "-2", "-3"}) cards.push_back(name_ + end);
    std::filesystem::create_directories(folder_);
    setenv("PATH", folder_.c_str(), 1);
  }

  ~FourCards() override {
    setenv("PATH", path_.c_str(), 1);
    std::filesystem::remove_all(folder_);
  }

  /// nvidia-smi lists a card once for each process on it.
  void let_other_programs_use(const std::vector<int>& used) {
    std::ofstream script(folder_ / "nvidia-smi");
    script << "#!/bin/sh\n";
    for (const int card : used) script << "echo " << cards[card] << '\n';
    permissions(folder_ / "nvidia-smi", std::filesystem::perms::owner_all);
  }

  /// Starts so many runs, which go on until the test ends, and gives the card of each rank.
  std::vector<std::size_t> start(int runs, int ranks = 1) {
    std::vector<std::size_t> taken;
    taken.reserve(runs * ranks);
    for (int k = 0; k < runs * ranks; ++k)
      taken.push_back(claims.emplace_back(cards, k % ranks, ranks).card());
    return taken;
  }

  std::vector<std::string> cards;
  std::list<GpuLock> claims;

 private:
  std::string name_ = "GPU-test-" + std::to_string(getpid()), path_ = std::getenv("PATH");
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / name_;
};

using ::testing::ElementsAre;

TEST_F(FourCards, SeparateRunsTakeOneEachBeforeAnyIsShared) {
  EXPECT_THAT(start(6), ElementsAre(0, 1, 2, 3, 0, 1));
}

TEST_F(FourCards, OneIsFreeAgainWhenItsRunHasEnded) {
  start(3);
  claims.erase(++claims.begin());
  EXPECT_THAT(start(2), ElementsAre(1, 3));
}

TEST_F(FourCards, ThoseOfOtherProgramsComeLast) {
  let_other_programs_use({0, 0, 2});
  EXPECT_THAT(start(5), ElementsAre(1, 3, 1, 2, 3));
}

TEST_F(FourCards, OneThatARunHasNamedIsAvoided) {
  const GpuLock named({cards[0]}, 0, 1);
  EXPECT_THAT(start(1), ElementsAre(1));
}

TEST_F(FourCards, TwoRunsOnTwoRanksShareNone) { EXPECT_THAT(start(2, 2), ElementsAre(0, 1, 2, 3)); }

TEST_F(FourCards, RanksThatNeedThemAllTakeThemInTurn) {
  let_other_programs_use({0, 0, 2});
  EXPECT_THAT(start(1, 6), ElementsAre(0, 1, 2, 3, 0, 1));
}

}  // namespace
}  // namespace roil::driver
