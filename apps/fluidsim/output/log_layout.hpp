#pragma once

#include <functional>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// The log's columns, and how each follows from the engine's totals.
class LogLayout {
 public:
  explicit LogLayout(const Setup& setup);

  const std::vector<Column>& columns() const { return columns_; }
  std::vector<double> row(const lbm::Totals& totals) const;

 private:
  using Reader = std::function<double(const lbm::Totals&)>;

  /// The column is what `read` gives, times `factor`.
  void add(const std::string& name, const std::string& si_unit, double factor, Reader read);
  void add_loads(std::size_t body);
  /// `source` counts the faces and then the bodies, and `area` is in square cells.
  void add_heat(const std::string& name, std::size_t source, double area);

  const Setup& setup_;
  std::vector<Column> columns_;
  std::vector<std::pair<double, Reader>> readers_;
};

}  // namespace roil::fluidsim
