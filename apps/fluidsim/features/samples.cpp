#include <algorithm>

#include "roil/driver/time/clock.hpp"
#include "roil/fluidsim/features/list.hpp"
#include "roil/fluidsim/output/output_request.hpp"
#include "roil/fluidsim/output/probes.hpp"
#include "roil/fluidsim/output/table_output.hpp"
#include "roil/fluidsim/output/variables.hpp"

namespace roil::fluidsim {
namespace {

constexpr const char* samples_folder = "samples";

struct SampleRequest {
  SampleRequest(const deck::Value& keys, Setup& source)
      : setup(source),
        name(std::string(samples_folder) + "/" + keys.name),
        variables(choose_variables(source, keys)),
        probes(setup.domain.grid, setup.flow.placement) {
    if (const deck::Value* line = keys.find("line")) {
      add_line(*line);
    } else {
      add_points(keys["points"], source.warnings);
    }
    for (const Variable& variable : variables) {
      for (int c = 0; c < variable.components; ++c) {
        headings.push_back(variable.name);
        if (variable.components > 1) headings.back().append("_").append(axis_names[c]);
      }
    }
  }

  /// Returns false within a body.
  bool add_point(Vec3d point) {
    if (!setup.spectral) return probes.add_point(point);
    exact_points.push_back(point);
    return true;
  }

  void add_line(const deck::Value& keys) {
    const Domain& domain = setup.domain;
    const Vec3d from = domain.point(keys["from"]), to = domain.point(keys["to"]);
    const Vec3d start = domain.vector(keys["from"]), end = domain.vector(keys["to"]);
    const std::int64_t count = keys["count"].integer;
    for (std::int64_t k = 0; k < count; ++k) {
      const double share = static_cast<double>(k) / static_cast<double>(count - 1);
      add_point(from + (to - from) * share);
      places.push_back({std::lerp(start.x, end.x, share), std::lerp(start.y, end.y, share),
                        std::lerp(start.z, end.z, share)});
    }
  }

  void add_points(const deck::Value& list, std::vector<std::string>& warnings) {
    const std::vector<Vec3d> points = setup.domain.points(list);
    bool has_warned = false;
    for (std::size_t k = 0; k < points.size(); ++k) {
      places.push_back(setup.domain.vector(list.children[k]));
      if (add_point(points[k]) || std::exchange(has_warned, true)) continue;
      warnings.push_back(list.children[k].located("is inside a body, where nothing flows"));
    }
  }

  const Setup& setup;
  std::string name;
  std::vector<Variable> variables;
  Probes probes;
  /// In their place, for a solver that knows the flow between its cells.
  std::vector<Vec3d> exact_points;
  std::vector<Vec3d> places;  ///< As the deck gives them.
  std::vector<std::string> headings = {"time", "x", "y", "z"};
};

class Samples : public TableOutput {
 public:
  Samples(const SampleRequest& request, flow::Readout& engine)
      : TableOutput(request.name, request.headings), request_(request), engine_(engine) {}

  std::function<void()> capture(std::int64_t step, double time) override {
    const auto read = [&](const auto& places) {
      return read_variables<double>(request_.setup, engine_, request_.variables, places);
    };
    auto values =
        request_.setup.spectral ? read(request_.exact_points) : read(request_.probes.cells());
    driver::require_finite(values, request_.variables, step);
    return [this, time, values = std::move(values)] { write(time, values); };
  }

 private:
  void write(double time, const std::vector<std::vector<double>>& values) {
    std::string lines;
    for (std::size_t point = 0; point < request_.places.size(); ++point) {
      const Vec3d place = request_.places[point];
      std::vector<double> row = {driver::round_for_output(time), place.x, place.y, place.z};
      for (std::size_t v = 0; v < values.size(); ++v) {
        const int components = request_.variables[v].components;
        for (int c = 0; c < components; ++c) {
          const auto value = [&](std::size_t item) { return values[v][item * components + c]; };
          row.push_back(request_.setup.spectral ? value(point) : request_.probes.at(point, value));
        }
      }
      lines += CsvTable::line({}, row);
    }
    append(lines);
  }

  const SampleRequest& request_;
  flow::Readout& engine_;
};

}  // namespace

OutputRequest request_samples(const deck::Value& keys, Setup& setup) {
  constexpr std::int64_t bytes_per_number = 16;
  const auto request = std::make_shared<const SampleRequest>(keys, setup);
  return {
      plan_output(request->name, keys,
                  bytes_per_number * std::ssize(request->places) * std::ssize(request->headings),
                  {request->name + ".csv"}),
      [request](flow::Readout& engine) { return std::make_unique<Samples>(*request, engine); }};
}

}  // namespace roil::fluidsim
