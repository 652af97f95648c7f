#include "roil/driver/standard_streams.hpp"

#include <atomic>
#include <cerrno>
#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace roil::driver {
namespace {

/// The errno of a failed write to standard output.
std::atomic<int> output_error;

bool reader_has_gone(int error) {
  struct stat about {};
  return error == EPIPE ||
         (error == EIO && fstat(STDOUT_FILENO, &about) == 0 && S_ISCHR(about.st_mode));
}

}  // namespace

void reserve_standard_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // `open` takes the lowest free descriptor. It is read-only, so writes to it still fail.
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

void print_now(std::FILE* stream, std::string_view text) {
  const bool is_written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  if (!is_written && stream == stdout) output_error = errno;
}

std::optional<std::string> take_output_failure() {
  int error = output_error.exchange(0);
  // A network file system may tell of a full disk only when the file is closed.
  if (const int copy = dup(STDOUT_FILENO); copy >= 0 && close(copy) != 0) error = errno;
  if (error == 0 || reader_has_gone(error)) return std::nullopt;
  return std::string("standard output: can't be written: ") + std::strerror(error);
}

}  // namespace roil::driver
