#pragma once

// Result files that grow while a run lasts, such as logs.

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "roil/io/output/files/durable_file.hpp"

namespace roil {

/// A file that is appended to, and is listed in its folder's record. Nothing on the disk changes
/// before the first write or sync. Every failure is an OutputError that names the file.
class OutputFile {
 public:
  /// Starts a new file, or keeps the first `kept_bytes` of an existing one. `overwrite` may change
  /// only the first `header_bytes`.
  explicit OutputFile(std::filesystem::path path, std::int64_t kept_bytes = 0,
                      std::int64_t header_bytes = 0);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Writes without buffering, so other programs see the text at once.
  void append(std::string_view text);

  /// Replaces bytes that the file has already.
  void overwrite(std::int64_t offset, std::string_view bytes);

  std::int64_t size() const { return size_; }

  /// Waits until all text is on the disk, and returns the file's size. An empty file is removed.
  std::int64_t sync();

 private:
  void open(std::string_view first_text);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::int64_t size_, header_bytes_;
};

/// `replace_file` for contents that are in memory.
void replace_text(const std::filesystem::path& path, std::string_view text,
                  Replacing how = Replacing::durably);

}  // namespace roil
