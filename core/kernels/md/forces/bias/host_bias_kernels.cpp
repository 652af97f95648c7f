#include <utility>

#include "roil/md/forces/bias/host_bias.hpp"

namespace roil::md {
namespace {

/// The box's three edges come first, and then a position for each atom.
constexpr int box_edges = 3;

struct GatherForHostBias {
  StateView view;
  const int* atoms;
  Vec3d* vectors;

  ROIL_HD void operator()(int index) const {
    const Box& box = *view.box;
    if (index >= box_edges) {
      vectors[index] = view.position(atoms[index - box_edges]);
    } else {
      vectors[index] = index == 0 ? box.a : index == 1 ? box.b : box.c;
    }
  }
};

struct AddHostBias {
  ForceView view;
  const int* atoms;
  const Vec3d* vectors;
  EnergyAndVirial total;

  ROIL_HD void operator()(int index, EnergyAndVirial& sums) const {
    if (index >= box_edges) view.add_force(atoms[index - box_edges], vectors[index]);
    if (index > 0) return;
    sums.energy += total.energy;
    sums.virial += total.virial;
  }
};

class HostBiasForce final : public Force {
 public:
  explicit HostBiasForce(std::shared_ptr<HostBias> bias) : bias_(std::move(bias)) {}

  std::vector<std::string> energy_terms() const override { return {bias_->name()}; }
  bool needs_host() const override { return true; }

  void initialize(Stream& stream, const Topology& topology) override {
    atoms_ = {stream, topology.atoms.size()};
    vectors_ = {stream, box_edges + topology.atoms.size()};
    on_host_ = {stream.device(), vectors_.size()};
  }

  void add_forces(const ForceStep& step) override {
    Stream& stream = step.stream;
    if (std::vector<int> wanted = bias_->request(); wanted != requested_) {
      requested_ = std::move(wanted);
      if (!requested_.empty()) atoms_.upload(stream, requested_);
    }
    const int count = box_edges + static_cast<int>(requested_.size());
    Vec3d* host = on_host_.data();
    parallel_for(stream, "gather for the host", count,
                 GatherForHostBias{step.view, atoms_.data(), vectors_.data()});
    stream.copy(host, vectors_.data(), count * sizeof(Vec3d));
    stream.synchronize();
    const EnergyAndVirial total =
        bias_->evaluate({host + box_edges, requested_.size()}, Box{host[0], host[1], host[2]});
    stream.copy(vectors_.data(), host, count * sizeof(Vec3d));
    step.for_each_summing("add the host's forces", count, 0,
                          AddHostBias{step.view, atoms_.data(), vectors_.data(), total});
  }

  void after_step(const ForceStep& /*step*/) override { bias_->accept(); }
  void save(Archive& archive, Stream& /*stream*/) const override { bias_->save(archive); }
  void restore(const Archive& archive, Stream& /*stream*/) override { bias_->restore(archive); }

 private:
  std::shared_ptr<HostBias> bias_;
  std::vector<int> requested_;
  Buffer<int> atoms_;
  Buffer<Vec3d> vectors_;
  PinnedBuffer<Vec3d> on_host_;
};

}  // namespace

std::unique_ptr<Force> make_host_bias_force(std::shared_ptr<HostBias> bias) {
  return std::make_unique<HostBiasForce>(std::move(bias));
}

}  // namespace roil::md
