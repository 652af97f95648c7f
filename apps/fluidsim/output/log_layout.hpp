#pragma once

// The columns of log.csv, and how each follows from an engine's totals.

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

template <class Totals>
class LogLayout {
 public:
  using Reader = std::function<double(const Totals&)>;

  /// `setup` outlives the layout.
  explicit LogLayout(const Setup& setup) : setup_(setup) {}

  /// Adds a column whose value is `factor` times what `read` gives. The factor converts from the
  /// solver's units to the deck's.
  void add(const std::string& name, const std::string& si_unit, double factor, Reader read) {
    columns_.push_back({name, setup_.unit(si_unit)});
    readers_.emplace_back(factor, std::move(read));
  }

  const std::vector<Column>& columns() const { return columns_; }

  std::vector<double> row(const Totals& totals) const {
    std::vector<double> values;
    values.reserve(readers_.size());
    for (const auto& [factor, read] : readers_) values.push_back(factor * read(totals));
    return values;
  }

 private:
  const Setup& setup_;
  std::vector<Column> columns_;
  std::vector<std::pair<double, Reader>> readers_;
};

using LatticeLog = LogLayout<lbm::Totals>;
using SpectralLog = LogLayout<spectral::Totals>;

}  // namespace roil::fluidsim
