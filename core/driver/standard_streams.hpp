#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace roil::driver {

/// Opens /dev/null for each standard stream that the caller has closed. Call it before opening any
/// file, which would otherwise take that descriptor and receive all that is printed.
void reserve_standard_streams();

/// Writes and flushes. A failure on standard output is kept for `take_output_failure`.
void print_now(std::FILE* stream, std::string_view text);

/// The message, if something that was printed on standard output has been lost. A pipe or a
/// terminal that has been closed is no failure: its reader wants no more.
std::optional<std::string> take_output_failure();

}  // namespace roil::driver
