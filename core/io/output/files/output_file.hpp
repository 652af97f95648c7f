#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "roil/io/output/files/durable_file.hpp"

namespace roil {

/// A file that grows at its end, and is in its folder's record. Nothing on the disk changes before
/// the first write or sync. Every failure is an OutputError that names it.
class OutputFile {
 public:
  /// A new file, or the first `kept_bytes` of the one that is there. Only its first `header_bytes`
  /// will be overwritten.
  explicit OutputFile(std::filesystem::path path, std::int64_t kept_bytes = 0,
                      std::int64_t header_bytes = 0);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Other programs see the text at once.
  void append(std::string_view text);

  /// Replaces bytes that the file has already.
  void overwrite(std::int64_t offset, std::string_view bytes);

  std::int64_t size() const { return size_; }

  /// Puts all text on the disk, and returns the file's size. With no text there is no file.
  std::int64_t sync();

 private:
  void open(std::string_view first_text);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::int64_t size_, header_bytes_;
};

/// Replaces the file at `path` in one step, so that no reader and no kill finds half of it.
void replace_text(const std::filesystem::path& path, std::string_view text,
                  Replacing how = Replacing::durably);

}  // namespace roil
