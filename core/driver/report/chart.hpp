#pragma once

#include <string>
#include <vector>

#include "roil/driver/report/html.hpp"

namespace roil::driver {

struct Chart {
  struct Curve {
    std::string label;
    std::vector<double> x, y;
  };

  /// As many as have colours that can be told apart.
  static constexpr std::size_t max_curves = 8;

  std::string title, x_title;
  std::vector<Curve> curves;
  /// Makes both axes logarithmic, and leaves out points that aren't positive.
  bool is_logarithmic = false;
};

/// A figure in SVG. A curve of any length takes a few kilobytes, and keeps its extremes.
Html draw(Chart chart);

/// A function of two variables, given at some points of a regular grid.
struct Surface {
  std::string title, x_title, y_title;
  std::vector<double> x, y, values;
};

/// A map in SVG, shaded from dark for the lowest values to light for the highest.
Html draw(const Surface& surface);

}  // namespace roil::driver
