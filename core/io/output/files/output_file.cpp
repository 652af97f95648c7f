#include "roil/io/output/files/output_file.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "roil/io/output/files/written_files.hpp"
#include "roil/model/errors.hpp"

namespace roil {

OutputFile::OutputFile(std::filesystem::path path, std::int64_t kept_bytes,
                       std::int64_t header_bytes)
    : path_(std::move(path)), size_(kept_bytes), header_bytes_(header_bytes) {}

/// Records the checksum of the whole file, so that any later edit is noticed.
OutputFile::~OutputFile() {
  if (descriptor_ < 0) return;
  ::close(descriptor_);
  try {
    if (static_cast<std::int64_t>(file_size(path_)) == size_ &&
        WrittenFiles(path_.parent_path()).origin(path_.filename()) == Origin::roil) {
      FileClaim(path_).record_as_it_is();
    }
  } catch (const std::exception&) {
    // The record still identifies the file by its first bytes, as it does after a kill.
  }
}

/// While the file grows, the record identifies it by the first bytes after its header.
void OutputFile::open(std::string_view first_text) {
  constexpr std::int64_t known_bytes = 2048;
  std::string start(std::min(size_, header_bytes_ + known_bytes), '\0');
  std::ifstream(path_, std::ios::binary).read(start.data(), std::ssize(start));
  if (size_ == 0) start = first_text.substr(0, header_bytes_ + known_bytes);
  with_output_errors(path_, [&] {
    FileClaim(path_).record_growth(start, header_bytes_,
                                   std::string_view(start).substr(header_bytes_));
  });
  descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_CREAT, 0666);
  if (descriptor_ < 0 || ::ftruncate(descriptor_, size_) != 0) fail();
}

void OutputFile::append(std::string_view text) {
  if (text.empty()) return;
  overwrite(size_, text);
  size_ += std::ssize(text);
}

void OutputFile::overwrite(std::int64_t offset, std::string_view bytes) {
  if (descriptor_ < 0) open(bytes);
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written < 0) fail();
    bytes.remove_prefix(written);
    offset += written;
  }
}

std::int64_t OutputFile::sync() {
  if (size_ == 0) {
    with_output_errors(path_, [&] { remove_written(path_); });
    return 0;
  }
  if (descriptor_ < 0) open({});
  if (::fsync(descriptor_) != 0) fail();
  return size_;
}

void OutputFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw OutputError(fmt::format("{}: cannot write: {}", path_.string(), cause));
}

void replace_text(const std::filesystem::path& path, std::string_view text, Replacing how) {
  replace_file(
      path, [&](const std::filesystem::path& draft) { write_bytes(draft, text); }, how);
}

}  // namespace roil
