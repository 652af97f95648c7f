#include "roil/io/output/files/durable_file.hpp"

#include <cerrno>
#include <fstream>
#include <optional>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "roil/io/output/files/written_files.hpp"
#include "roil/model/errors.hpp"

namespace roil {

namespace fs = std::filesystem;

void with_output_errors(const fs::path& path, const std::function<void()>& action) {
  const auto failure = [&](std::string_view reason) {
    return OutputError(fmt::format("{}: cannot write: {}", path.string(), reason));
  };
  try {
    action();
  } catch (const OutputError&) {
    throw;
  } catch (const std::system_error& error) {
    throw failure(error.code().message());
  } catch (const std::runtime_error& error) {
    throw failure(error.what());
  }
}

void sync_to_disk(const fs::path& path) {
  with_output_errors(path, [&] {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) throw std::system_error(errno, std::generic_category());
    const int error = ::fsync(descriptor) == 0 ? 0 : errno;
    ::close(descriptor);
    // File systems that can't sync a folder give EINVAL.
    if (error != 0 && error != EINVAL) throw std::system_error(error, std::generic_category());
  });
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write,
                  Replacing how) {
  // Removes the draft on every exit. After a failure that frees the disk. After success the draft
  // still exists if it was a hard link to the file that it replaces, since rename then does
  // nothing.
  struct Draft {
    fs::path path;
    ~Draft() {
      std::error_code ignored;
      fs::remove(path, ignored);
    }
  };
  with_output_errors(path, [&] {
    const auto claim = how == Replacing::unrecorded ? std::nullopt : std::optional(FileClaim(path));
    const Draft draft{
        claim ? claim->draft()
              : fs::path(fmt::format("{}.{:08x}.tmp", path.string(), std::random_device()()))};
    fs::remove(draft.path);  // A leftover may be a link to a file that must not be truncated.
    write(draft.path);
    if (how != Replacing::quickly) sync_to_disk(draft.path);
    if (claim) claim->record_replacement(draft.path);
    if (how == Replacing::durably) claim->sync();
    fs::rename(draft.path, path);
    if (how != Replacing::quickly) sync_to_disk(fs::absolute(path).parent_path());
  });
}

void write_bytes(const fs::path& path, std::string_view bytes, std::ios::openmode mode) {
  std::ofstream stream(path, std::ios::binary | mode);
  stream << bytes;
  stream.close();
  if (!stream) throw std::system_error(errno, std::generic_category());
}

}  // namespace roil
