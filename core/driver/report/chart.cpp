#include "roil/driver/report/chart.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace roil::driver {
namespace {

constexpr double chart_width = 360, chart_height = 210;

/// Maps a range of values to one of the picture's coordinates.
struct Scale {
  double from, to;
  bool is_logarithmic;
  double least = HUGE_VAL, most = -HUGE_VAL;

  void take_in(const std::vector<double>& values) {
    for (const double value : values) least = std::min(least, value), most = std::max(most, value);
  }

  /// Extends the range by `share` of it at each end. A range too narrow for labels is widened.
  void pad(double share) {
    const double size = std::max({std::abs(least), std::abs(most), 1e-290});
    const bool is_flat = most - least <= 1e-7 * size;
    const double margin = !is_flat ? share * (most - least) : size > 1e-290 ? 0.01 * size : 1;
    least -= margin, most += margin;
  }

  double operator()(double value) const {
    return from + (to - from) * (value - least) / (most - least);
  }

  /// Two to five round values, with their labels.
  std::vector<std::pair<double, std::string>> ticks() const {
    const double rough = (most - least) / 5, decade = std::pow(10, std::floor(std::log10(rough)));
    const double share = rough / decade;
    double step = decade * (share <= 1 ? 1 : share <= 2 ? 2 : share <= 5 ? 5 : 10);
    if (is_logarithmic && most - least >= 2) step = std::ceil(step);
    std::vector<std::pair<double, std::string>> found;
    for (int k = 0; k <= 5; ++k) {
      const double value = (std::ceil(least / step) + k) * step + 0.0;
      if (!(value <= most)) break;
      const bool is_long = std::abs(value) >= 1e7 && step >= 1e5;
      found.emplace_back(value, is_logarithmic ? fmt::format("{:.2g}", std::pow(10, value))
                                               : fmt::format("{:.{}g}", value, is_long ? 6 : 9));
    }
    return found;
  }
};

Chart::Curve logarithms(const Chart::Curve& curve) {
  Chart::Curve logs{curve.label};
  const double floor = curve.y.empty() ? 0 : 1e-12 * std::ranges::max(curve.y);
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    if (curve.x[i] <= 0 || curve.y[i] <= std::max(floor, 0.0)) continue;
    logs.x.push_back(std::log10(curve.x[i]));
    logs.y.push_back(std::log10(curve.y[i]));
  }
  return logs;
}

/// An SVG path. Of the points in one column of pixels, it keeps the lowest and the highest.
std::string path_of(const Chart::Curve& curve, const Scale& across, const Scale& up) {
  std::string path = "M";
  const auto column = [&](std::size_t i) { return std::floor(across(curve.x[i])); };
  const auto add = [&](auto point) {
    path += fmt::format("{:.1f},{:.1f} ", across(curve.x[point - curve.y.begin()]), up(*point));
  };
  for (std::size_t first = 0, end = 0; first < curve.x.size(); first = end) {
    for (++end; end < curve.x.size() && column(end) == column(first);) ++end;
    const auto [low, high] = std::minmax_element(curve.y.begin() + first, curve.y.begin() + end);
    add(std::min(low, high));
    if (low != high) add(std::max(low, high));
  }
  return path + "h0";
}

Html label(double x, double y, std::string_view anchor, const std::string& text) {
  return Html::tag(fmt::format(R"(text x="{:.1f}" y="{:.1f}" text-anchor="{}")", x, y, anchor),
                   text);
}

}  // namespace

Html draw(Chart chart) {
  for (Chart::Curve& curve : chart.curves) {
    if (chart.is_logarithmic) curve = logarithms(curve);
  }
  std::erase_if(chart.curves, [](const Chart::Curve& curve) { return curve.x.empty(); });
  if (chart.curves.empty()) return {};
  chart.curves.resize(std::min(chart.curves.size(), Chart::max_curves));
  Scale across{66, chart_width - 16, chart.is_logarithmic};
  Scale up{chart_height - 38, 6, chart.is_logarithmic};
  for (const Chart::Curve& curve : chart.curves) across.take_in(curve.x), up.take_in(curve.y);
  across.pad(0), up.pad(0.05);

  Html picture, legend;
  std::string grid;
  for (const auto& [value, text] : up.ticks()) {
    grid += fmt::format("M{},{:.1f}H{}", across.from, up(value), across.to);
    picture += label(across.from - 5, up(value) + 4, "end", text);
  }
  std::string axis = fmt::format("M{},{}H{}", across.from, up.from, across.to);
  for (const auto& [value, text] : across.ticks()) {
    axis += fmt::format("M{:.1f},{}v4", across(value), up.from);
    picture += label(across(value), up.from + 16, "middle", text);
  }
  picture += label((across.from + across.to) / 2, chart_height - 5, "middle", chart.x_title);
  picture += Html::markup(
      fmt::format(R"(<path class="grid" d="{}"/><path class="axis" d="{}"/>)", grid, axis));
  for (std::size_t k = 0; k < chart.curves.size(); ++k) {
    const Chart::Curve& curve = chart.curves[k];
    picture += Html::tag(fmt::format(R"(path class="curve c{}{}" d="{}")", k,
                                     curve.x.size() == 1 ? " dot" : "", path_of(curve, across, up)),
                         Html::tag("title", curve.label));
    if (chart.curves.size() > 1)
      legend += Html::tag("span", Html::tag(fmt::format("i class=c{}", k), {}) + curve.label);
  }
  const std::string svg =
      fmt::format(R"(svg role="img" viewBox="0 0 {} {}")", chart_width, chart_height);
  return Html::tag("figure", Html::tag("figcaption", chart.title) + Html::tag(svg, picture) +
                                 Html::tag("div class=legend", legend));
}

}  // namespace roil::driver
