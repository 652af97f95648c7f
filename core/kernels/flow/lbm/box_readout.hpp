#pragma once

#include "roil/flow/lbm/hierarchy.hpp"

namespace roil::lbm {

/// Reads the cells of one block, as `Readout::of_box` describes.
class BoxReadout final : public flow::Readout {
 public:
  /// Both must outlive it. `whole` reads the tracers.
  BoxReadout(Hierarchy& hierarchy, int box, flow::Readout& whole);

  using Readout::read;
  using Readout::read_scalar;
  std::vector<flow::CellValues> read(const fluid::Region& region) override;
  std::vector<flow::CellValues> read(const std::vector<Vec3<int>>& cells) override;
  std::vector<double> read_scalar(int scalar, const fluid::Region& region) override;
  std::vector<double> read_scalar(int scalar, const std::vector<Vec3<int>>& cells) override;
  std::vector<Tracer> read_tracers(int set) override { return whole_.read_tracers(set); }
  Readout& of_box(int box) override { return whole_.of_box(box); }

 private:
  /// Replaces the value of each covered cell with the mean of the finest fluid cells that meet at
  /// its centre. `read_in(box, cells)` reads those.
  template <class Value, class CellAt, class ReadIn>
  void fill_covered(std::vector<Value>& values, CellAt cell_at, ReadIn read_in) const;
  template <class Cells, class CellAt>
  std::vector<flow::CellValues> read_flow(const Cells& cells, CellAt cell_at);

  Hierarchy& hierarchy_;
  int box_;
  flow::Readout& whole_;
};

}  // namespace roil::lbm
