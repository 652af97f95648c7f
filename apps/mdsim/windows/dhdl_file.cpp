#include "roil/mdsim/windows/dhdl_file.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace roil::mdsim {
namespace {

constexpr std::array<const char*, Lambdas::count> xvg_lambda_names = {
    "coul-lambda", "vdw-lambda", "bonded-lambda", "restraint-lambda"};

/// The file shows only the lambdas that differ between states.
std::vector<int> changing_lambdas(const std::vector<Lambdas>& states) {
  std::vector<int> changing;
  for (int k = 0; k < Lambdas::count; ++k) {
    if (std::ranges::any_of(states, [&](const Lambdas& state) { return state[k] != states[0][k]; }))
      changing.push_back(k);
  }
  return changing.empty() ? std::vector{0} : changing;
}

std::string xvg_header(const std::vector<Lambdas>& states, int window, double temperature) {
  const std::vector<int> shown = changing_lambdas(states);
  const auto tuple = [&](const auto& text_of) {
    std::vector<std::string> items(shown.size());
    std::ranges::transform(shown, items.begin(), text_of);
    return items.size() == 1 ? items[0] : fmt::format("({})", fmt::join(items, ", "));
  };
  const auto values = [&](const Lambdas& state) {
    return tuple([&](int k) { return fmt::format("{:.6f}", state[k]); });
  };
  std::string text = fmt::format(
      R"xvg(@    title "dH/d\xl\f{{}} and \xD\f{{}}H"
@    xaxis  label "Time (ps)"
@    yaxis  label "dH/d\xl\f{{}} and \xD\f{{}}H (kJ/mol [\xl\f{{}}]\S-1\N)"
@TYPE xy
@ subtitle "T = {:.9g} (K) \xl\f{{}} state {}: {} = {}"
@ legend on
)xvg",
      temperature, window, tuple([](int k) { return xvg_lambda_names[k]; }),
      values(states[window]));
  int series = 0;
  for (const int k : shown) {
    text += fmt::format("@ s{} legend \"dH/d\\xl\\f{{}} {} = {:.6f}\"\n", series++,
                        xvg_lambda_names[k], states[window][k]);
  }
  for (const Lambdas& state : states)
    text +=
        fmt::format("@ s{} legend \"\\xD\\f{{}}H \\xl\\f{{}} to {}\"\n", series++, values(state));
  return text;
}

}  // namespace

Windows::Export dhdl_file(const std::vector<Lambdas>& states, const UnitSystem& units,
                          double boltzmann) {
  // The format's units are the model's, whatever the deck's are.
  const auto text = [states, units, boltzmann](int window, const statistics::WindowSeries& series,
                                               const std::vector<double>& times, double kt) {
    const double scale = units.scale(Quantity::energy);
    const std::vector<int> shown = changing_lambdas(states);
    std::string lines = xvg_header(states, window, kt / scale / boltzmann);
    for (std::size_t n = 0; n < times.size(); ++n) {
      const statistics::WindowSeries::Sample& sample = series.samples[n];
      lines += fmt::format("{:.12g}", times[n] / units.scale(Quantity::time));
      for (const int k : shown) lines += fmt::format(" {:.12g}", sample.values[k] / scale);
      for (const double energy : sample.energies)
        lines += fmt::format(" {:.12g}", (energy - sample.energies[window]) * kt / scale);
      lines += '\n';
    }
    return lines;
  };
  return {"dhdl.xvg", text};
}

}  // namespace roil::mdsim
