#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "md/custom_forces.hpp"
#include "roil/md/forces/force.hpp"

namespace roil::testing {
namespace {

struct SpringResult {
  Vec3d d, force;
  double energy;
};

ROIL_HD SpringResult evaluate_spring(Vec3d d, double k) {
  const double stretch = norm(d) - 0.1;
  return {d, d * (-k * stretch / norm(d)), k / 2 * stretch * stretch};
}

ROIL_HD Vec3d spring_vector(const md::ForceView& view, int spring) {
  return view.minimum_image(view.position(2 * spring) - view.position(2 * spring + 1));
}

ROIL_HD void apply_spring(const md::ForceView& view, int spring, SpringResult result,
                          md::EnergyAndVirial& sums) {
  view.add_force(2 * spring, result.force);
  view.add_force(2 * spring + 1, -result.force);
  sums.energy += result.energy;
  sums.virial.add_outer(result.d, result.force);
}

class Springs : public md::Force {
 public:
  explicit Springs(double k) : k_(k) {}

  std::vector<std::string> energy_terms() const override { return {"springs"}; }
  std::vector<Parameter> parameters() const override { return {{"spring_k", k_}}; }

  void add_forces(const md::ForceStep& step) override {
    const md::ForceView view = step.view;
    step.for_each_summing(
        "springs", view.atom_count / 2, 0, [view] ROIL_HD(int spring, md::EnergyAndVirial& sums) {
          apply_spring(view, spring,
                       evaluate_spring(spring_vector(view, spring), view.parameter(0)), sums);
        });
  }

 private:
  double k_;
};

class SpringsOnHost : public Springs {
 public:
  using Springs::Springs;

  bool needs_host() const override { return true; }

  void initialize(Stream& stream, const Topology& topology) override {
    results_ = {stream, topology.atoms.size() / 2};
  }

  void add_forces(const md::ForceStep& step) override {
    const md::ForceView view = step.view;
    const int count = view.atom_count / 2;
    SpringResult* on_device = results_.data();
    // On the way to the host, `energy` carries the parameter.
    step.for_each("gather springs", count, [view, on_device] ROIL_HD(int spring) {
      on_device[spring] = {spring_vector(view, spring), {}, view.parameter(0)};
    });
    std::vector<SpringResult> on_host = results_.download(step.stream);
    for (SpringResult& result : on_host) result = evaluate_spring(result.d, result.energy);
    results_.upload(step.stream, on_host);
    step.for_each_summing("apply springs", count, 0,
                          [view, on_device] ROIL_HD(int spring, md::EnergyAndVirial& sums) {
                            apply_spring(view, spring, on_device[spring], sums);
                          });
  }

  void after_step(const md::ForceStep& /*step*/) override { ++steps_; }

  void save(Archive& archive, Stream& /*stream*/) const override {
    archive.put("steps", Archive::Integers{steps_});
  }
  void restore(const Archive& archive, Stream& /*stream*/) override {
    steps_ = archive.get<Archive::Integers>("steps", 1).front();
  }

 private:
  Buffer<SpringResult> results_;
  std::int64_t steps_ = 0;
};

class Ratchet : public md::Force {
 public:
  explicit Ratchet(double k) : k_(k) {}

  std::vector<std::string> energy_terms() const override { return {"ratchet"}; }

  void initialize(Stream& stream, const Topology& /*topology*/) override {
    state_ = {stream, std::vector<double>{std::numeric_limits<double>::lowest(), 0}};
  }

  void add_forces(const md::ForceStep& step) override {
    const md::ForceView view = step.view;
    const double *state = state_.data(), k = k_;
    step.for_each_summing("ratchet", 1, 0,
                          [view, state, k] ROIL_HD(int, md::EnergyAndVirial& sums) {
                            const double behind = state[0] - view.position(0).x;
                            if (behind <= 0) return;
                            view.add_force(0, {k * behind, 0, 0});
                            sums.energy += k / 2 * behind * behind;
                          });
  }

  void after_step(const md::ForceStep& step) override {
    const md::ForceView view = step.view;
    double* state = state_.data();
    step.for_each("advance ratchet", 1, [view, state] ROIL_HD(int) {
      if (view.position(0).x > state[0]) state[0] = view.position(0).x;
      state[1] += 1;
    });
  }

  void save(Archive& archive, Stream& stream) const override {
    archive.put("state", state_.download(stream));
  }
  void restore(const Archive& archive, Stream& stream) override {
    state_.upload(stream, archive.get<Archive::Reals>("state", 2));
  }

 private:
  double k_;
  Buffer<double> state_;
};

}  // namespace

md::ForceFactory springs(double k) {
  return [k] { return std::make_unique<Springs>(k); };
}

md::ForceFactory springs_on_host(double k) {
  return [k] { return std::make_unique<SpringsOnHost>(k); };
}

md::ForceFactory ratchet(double k) {
  return [k] { return std::make_unique<Ratchet>(k); };
}

}  // namespace roil::testing
