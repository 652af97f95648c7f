#pragma once

// The base of the outputs that are CSV tables.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "roil/driver/archive_scalars.hpp"
#include "roil/driver/simulation.hpp"
#include "roil/io/output/csv_table.hpp"

namespace roil::fluidsim {

/// Appends rows to NAME.csv. A checkpoint stores the size of the file, and a resumed run cuts the
/// file back to that size.
class TableOutput : public driver::Output {
 public:
  TableOutput(std::string name, std::vector<std::string> headings)
      : name_(std::move(name)), headings_(std::move(headings)) {}

  void open(const std::filesystem::path& folder, std::int64_t /*kept*/) override {
    table_.emplace(folder / (name_ + ".csv"), headings_, kept_bytes_);
  }

  void sync() override { table_->sync(); }
  void finish() override { sync(); }

  void save(Archive& archive) override {
    archive.put(bytes_name(), Archive::Integers{table_->size()});
  }
  void restore(const Archive& archive) override {
    kept_bytes_ = driver::read_integer(archive, bytes_name());
  }

 protected:
  void append(std::string_view lines) { table_->append(lines); }

 private:
  std::string bytes_name() const { return "output/" + name_ + "/bytes"; }

  std::string name_;
  std::vector<std::string> headings_;
  std::int64_t kept_bytes_ = 0;
  std::optional<CsvTable> table_;
};

}  // namespace roil::fluidsim
