#pragma once

#include <memory>
#include <string>
#include <vector>

#include "roil/mdsim/setup/outputs.hpp"

namespace roil::mdsim {

/// Sums over the frames of one stage. Rows are in the units of results.
class Analysis {
 public:
  using Row = std::vector<double>;

  virtual ~Analysis() = default;

  /// Comes before the first frame, for an analysis that can work on the run's device.
  virtual void attach(Device& /*device*/) {}

  virtual std::vector<Column> columns() const = 0;
  /// Returns a row for this frame, or an empty one.
  virtual Row add(double time, const Frame& frame) = 0;
  /// The rows that sum up the stage so far.
  virtual std::vector<Row> summary() const = 0;
  virtual void clear() = 0;
  virtual void save(Archive& archive, const std::string& group) const = 0;
  virtual void restore(const Archive& archive, const std::string& group) = 0;
};

/// Feeds an analysis on the I/O thread, and keeps its CSV file. The summary of the present stage
/// ends the file, and is replaced whenever that is synced.
std::unique_ptr<driver::Output> make_analysis_output(const std::string& name,
                                                     std::unique_ptr<Analysis> analysis,
                                                     const Setup& setup, const Running& run);

}  // namespace roil::mdsim
