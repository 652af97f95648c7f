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

/// The grid lines, the horizontal axis, and their labels.
Html axes_of(const Scale& across, const Scale& up, const std::string& x_title) {
  Html picture;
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
  picture += label((across.from + across.to) / 2, chart_height - 5, "middle", x_title);
  picture += Html::markup(
      fmt::format(R"(<path class="grid" d="{}"/><path class="axis" d="{}"/>)", grid, axis));
  return picture;
}

/// The least distance between two different values.
double grid_spacing(std::vector<double> values) {
  std::ranges::sort(values);
  double spacing = HUGE_VAL;
  for (std::size_t k = 1; k < values.size(); ++k) {
    if (values[k] > values[k - 1]) spacing = std::min(spacing, values[k] - values[k - 1]);
  }
  return spacing < HUGE_VAL ? spacing : 1;
}

Html figure_of(const std::string& title, const Html& picture, const Html& legend) {
  const std::string svg =
      fmt::format(R"(svg role="img" viewBox="0 0 {} {}")", chart_width, chart_height);
  return Html::tag("figure", Html::tag("figcaption", title) + Html::tag(svg, picture) +
                                 Html::tag("div class=legend", legend));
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

  Html picture = axes_of(across, up, chart.x_title), legend;
  for (std::size_t k = 0; k < chart.curves.size(); ++k) {
    const Chart::Curve& curve = chart.curves[k];
    picture += Html::tag(fmt::format(R"(path class="curve c{}{}" d="{}")", k,
                                     curve.x.size() == 1 ? " dot" : "", path_of(curve, across, up)),
                         Html::tag("title", curve.label));
    if (chart.curves.size() > 1)
      legend += Html::tag("span", Html::tag(fmt::format("i class=c{}", k), {}) + curve.label);
  }
  return figure_of(chart.title, picture, legend);
}

Html draw(const Surface& surface) {
  if (surface.values.empty()) return {};
  const double dx = grid_spacing(surface.x), dy = grid_spacing(surface.y);
  Scale across{66, chart_width - 16, false}, up{chart_height - 38, 6, false}, shades{0, 1, false};
  across.take_in(surface.x), up.take_in(surface.y), shades.take_in(surface.values);
  across.least -= dx / 2, across.most += dx / 2, up.least -= dy / 2, up.most += dy / 2;
  shades.pad(0);
  const auto colour = [&](double value) {
    const double share = shades(value);
    return fmt::format("hsl({:.0f} 70% {:.0f}%)", 240 - 190 * share, 18 + 70 * share);
  };

  constexpr int levels = 16;
  std::vector<std::string> paths(levels);
  const double width = across(dx) - across(0), height = up(0) - up(dy);
  for (std::size_t k = 0; k < surface.values.size(); ++k) {
    paths[std::clamp(static_cast<int>(shades(surface.values[k]) * levels), 0, levels - 1)] +=
        fmt::format("M{:.1f},{:.1f}h{:.1f}v{:.1f}h-{:.1f}z", across(surface.x[k] - dx / 2),
                    up(surface.y[k] + dy / 2), width + 0.2, height + 0.2, width + 0.2);
  }
  Html picture = axes_of(across, up, surface.x_title), legend;
  picture += Html::tag(
      fmt::format(R"svg(g transform="translate(22 {}) rotate(-90)")svg", (up.from + up.to) / 2),
      label(0, 0, "middle", surface.y_title));
  for (int level = 0; level < levels; ++level) {
    const double value = std::lerp(shades.least, shades.most, (level + 0.5) / levels);
    picture +=
        Html::tag(fmt::format(R"(path style="fill:{}" d="{}")", colour(value), paths[level]), {});
  }
  for (const auto& [value, text] : shades.ticks()) {
    const std::string swatch =
        fmt::format(R"(i style="color:{};border-top-width:9px")", colour(value));
    legend += Html::tag("span", Html::tag(swatch, {}) + text);
  }
  return figure_of(surface.title, picture, legend);
}

}  // namespace roil::driver
