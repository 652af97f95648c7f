#include "roil/io/output/checkpoint.hpp"

#include <limits>

#include <gmock/gmock.h>

#include "io/disk.hpp"
#include "roil/io/output/files/durable_file.hpp"
#include "roil/io/output/hdf5/file.hpp"
#include "roil/io/text/text_file.hpp"

namespace roil {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Archive sample() {
  Archive archive;
  archive.put("step", Archive::Integers{std::int64_t{1} << 40, -1});
  archive.put("state/positions", Archive::Reals{0.1, -2.5e-300, 1.0 / 3});
  archive.put("state/lists/empty", Archive::Reals{});
  archive.put("state/lists/limit", Archive::Reals{std::numeric_limits<double>::infinity()});
  archive.put("deck", std::string("cutoff: 9 Å\n\0end", 17));
  archive.put("no text", std::string());
  return archive;
}

class Checkpoint : public InEmptyFolder {
 protected:
  std::filesystem::path path() const { return folder / "checkpoint.h5"; }

  void expect_refusal(const std::string& reason) const {
    EXPECT_THAT([&] { read_checkpoint(path()); },
                ThrowsMessage<InputError>(AllOf(HasSubstr("checkpoint.h5"), HasSubstr(reason))));
  }
};

TEST_F(Checkpoint, ReadsBackExactly) {
  write_checkpoint(path(), Archive());
  write_checkpoint(path(), sample());
  EXPECT_EQ(read_checkpoint(path()).entries(), sample().entries());
  EXPECT_THAT(listing(), ElementsAre("checkpoint.h5"));
}

TEST_F(Checkpoint, OfFormatOneStillOpens) {
  EXPECT_EQ(read_checkpoint("tests/io/checkpoint_format_1.h5").entries(), sample().entries());
}

TEST_F(Checkpoint, OfALaterFormatIsRefused) {
  write_checkpoint(path(), sample());
  hdf5::File::open(path(), hdf5::File::Access::update).set_integer("roil_checkpoint_version", 99);
  expect_refusal("has format 99");
}

TEST_F(Checkpoint, IsToldFromOtherFiles) {
  testing::internal::CaptureStderr();
  expect_refusal("No such file");
  write_bytes(path(), "step,time\n");
  expect_refusal("unreadable");
  hdf5::File::create(path()).close();
  expect_refusal("not a checkpoint");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Checkpoint, CutAnywhereIsRefused) {
  write_checkpoint(path(), sample());
  const std::string whole = read_text(path());
  for (std::size_t size = 0; size < whole.size(); size += 97) {
    write_bytes(path(), whole.substr(0, size));
    expect_refusal("damaged");
  }
}

TEST_F(Checkpoint, WithAnyByteChangedIsRefusedOrUnharmed) {
  write_checkpoint(path(), sample());
  const std::string whole = read_text(path());
  int refused = 0;
  for (std::size_t byte = 0; byte < whole.size(); byte += 3) {
    std::string damaged = whole;
    damaged[byte] ^= 0x10;
    const auto copy = folder / std::to_string(byte);
    write_bytes(copy, damaged);
    try {
      EXPECT_EQ(read_checkpoint(copy).entries(), sample().entries()) << "byte " << byte;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST_F(Checkpoint, TakesAndGivesSharesOfAnArray) {
  constexpr std::size_t word = Archive::word;
  Archive archive;
  archive.put_share(
      "field", Archive::Integers{1, 2, 3, 4},
      {.whole = 8 * word, .first = word, .length = 2 * word, .runs = 2, .stride = 4 * word});
  write_checkpoint(path(), archive);
  for (const Loading loading : {Loading::eager, Loading::lazy, Loading::lazy_unchecked}) {
    const Archive read = read_checkpoint(path(), loading);
    EXPECT_THAT(read.get<Archive::Integers>("field"), ElementsAre(0, 1, 2, 0, 0, 3, 4, 0));
    // Each takes the upper half of one number and the lower half of the next.
    std::vector<std::int32_t> halves(4);
    read.get_share("field", {8 * word, word + 4, word, 2, 4 * word}, halves.data());
    EXPECT_THAT(halves, ElementsAre(0, 2, 0, 4));
    EXPECT_THROW(read.get_share("field", {9 * word, 0, word}, halves.data()), InputError);
  }
}

TEST_F(Checkpoint, SurvivesAFailedReplacement) {
  write_checkpoint(path(), sample());
  Archive larger = sample();
  larger.put("velocities", Archive::Reals(100000, 1.0));
  for (const rlim_t bytes : {0, 1000, 100000}) {
    const FileSizeLimit limit(bytes);
    EXPECT_THAT(
        [&] { write_checkpoint(path(), larger); },
        ThrowsMessage<OutputError>(HasSubstr("checkpoint.h5: cannot write: File too large")));
  }
  EXPECT_THAT(listing(), ElementsAre("checkpoint.h5"));
  EXPECT_EQ(read_checkpoint(path()).entries(), sample().entries());
  write_checkpoint(path(), larger);
  EXPECT_EQ(read_checkpoint(path()).entries(), larger.entries());
}

}  // namespace
}  // namespace roil
