// Inputs on which a parser once failed in some other way than with an InputError.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include "roil/io/formats/gromacs/gromacs.hpp"
#include "support/input_error.hpp"

namespace roil {
namespace {

using testing::HasSubstr;

/// What `read` says to a file in memory.
template <class Read>
std::string refusal_of(std::string_view text, Read read) {
  const int file = memfd_create("input", 0);
  EXPECT_EQ(write(file, text.data(), text.size()), std::ssize(text));
  std::string said = input_error_of([&] { read(fmt::format("/proc/self/fd/{}", file)); });
  close(file);
  return said;
}

TEST(FoundByFuzzing, ATopologyWithoutAName) {
  EXPECT_THAT(refusal_of("", [](const std::string& path) { gromacs::read_top(path, {}); }),
              HasSubstr("[ molecules ] is missing"));
}

}  // namespace
}  // namespace roil
