#include <numbers>
#include <numeric>
#include <string>

#include "roil/md/forces/pair/extra_terms.hpp"
#include "roil/md/forces/pme/corrections.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {
namespace {

template <class Real>
struct ExcludedMeshPair {
  int first, second;
  Real c6;
};

template <class Real>
struct CancelExcludedDispersion {
  ForceTask<Real> task;
  const ExcludedMeshPair<Real>* pairs;
  SmoothDispersion<Real> mesh;

  template <bool Summing>
  ROIL_INLINE void apply(int index, PotentialSums& sums) const {
    const ExcludedMeshPair<Real> pair = pairs[index];
    const int a = task.atoms.slot_of[pair.first], b = task.atoms.slot_of[pair.second];
    const Vec3d apart = task.atoms.position[a].r - task.atoms.position[b].r;
    const Vec3<Real> d = task.control->cell.minimum_image(apart).template as<Real>();
    const PairResult<Real> u = mesh(norm_squared(d));
    const Vec3<Real> force = d * (pair.c6 * u.force_over_r);
    const ForceAccumulator<Real> forces = task.atoms.force.for_this_thread();
    forces.add(a, force);
    forces.add(b, -force);
    sums.energy[term::lj] += pair.c6 * u.energy;
    sums.virial.add_outer(d, force);
  }
};

template <class Real>
class ExcludedDispersion final : public Force {
 public:
  ExcludedDispersion(Stream& stream, const std::vector<ExcludedMeshPair<Real>>& pairs,
                     double splitting)
      : pairs_(stream, pairs), mesh_{Real(square(splitting))} {}

  std::vector<std::string> energy_terms() const override { return term::names_of({term::lj}); }

  void add_forces(const ForceStep& step) override {
    const ForceTask<Real>& task = step.task<Real>();
    for_each_tallying(step.stream, "excluded dispersion", static_cast<int>(pairs_.size()), task,
                      listed_branch, CancelExcludedDispersion<Real>{task, pairs_.data(), mesh_});
  }

 private:
  Buffer<ExcludedMeshPair<Real>> pairs_;
  SmoothDispersion<Real> mesh_;
};

/// The sums of q z and of q z^2.
struct SlabMoments {
  double first, second;
};

template <class Real>
struct SumSlabMoments {
  AtomsView<Real> atoms;

  ROIL_HD void operator()(int slot, SlabMoments& sums) const {
    const double charge = atoms.particle[slot].charge;
    if (charge == 0) return;
    const double z = atoms.position[slot].r.z;
    sums.first += charge * z;
    sums.second += charge * z * z;
  }
};

template <class Real>
struct ApplySlabCorrection {
  ForceTask<Real> task;
  const SlabMoments* moments;
  double net_charge, padding;

  template <bool Summing>
  ROIL_INLINE void apply(int slot, PotentialSums& sums) const {
    const Box& box = task.control->cell.box;
    const double factor = 2 * std::numbers::pi / (box.volume() * padding);
    if (slot == 0) {
      const double energy = factor * (square(moments->first) - net_charge * moments->second -
                                      square(net_charge * box.c.z * padding) / 12);
      sums.energy[term::coulomb] += energy;
      // The energy grows with the height, and falls with the area.
      sums.virial += Symmetric<double>{energy, energy, -energy, 0, 0, 0};
    }
    const double charge = task.atoms.particle[slot].charge;
    if (charge == 0) return;
    const double dipole = moments->first - net_charge * task.atoms.position[slot].r.z;
    task.atoms.force.for_this_thread().add(slot, {0, 0, Real(-2 * factor * charge * dipole)});
  }
};

template <class Real>
class SlabCorrection final : public Force {
 public:
  SlabCorrection(Stream& stream, double net_charge, double padding)
      : moments_(stream, 1), net_charge_(net_charge), padding_(padding) {}

  std::vector<std::string> energy_terms() const override { return term::names_of({term::coulomb}); }

  void add_forces(const ForceStep& step) override {
    const ForceTask<Real>& task = step.task<Real>();
    moments_.clear(step.stream);
    parallel_sum(step.stream, "slab moments", task.atoms.slots, moments_.data(),
                 SumSlabMoments<Real>{task.atoms});
    for_each_tallying(step.stream, "slab correction", task.atoms.slots, task, listed_branch,
                      ApplySlabCorrection<Real>{task, moments_.data(), net_charge_, padding_});
  }

 private:
  Buffer<SlabMoments> moments_;
  double net_charge_, padding_;
};

}  // namespace

template <class Real>
std::unique_ptr<Force> make_excluded_dispersion(Stream& stream, const Species& species,
                                                const std::vector<AtomPair>& exclusions,
                                                double splitting) {
  std::vector<ExcludedMeshPair<Real>> pairs;
  for (const auto& [a, b] : exclusions) {
    const double c6 = species.mesh_weight[species.type[a]] * species.mesh_weight[species.type[b]];
    if (c6 != 0) pairs.push_back({a, b, Real(c6)});
  }
  return std::make_unique<ExcludedDispersion<Real>>(stream, pairs, splitting);
}

template <class Real>
std::unique_ptr<Force> make_slab_correction(Stream& stream, const Species& species,
                                            const PmeParameters& parameters) {
  // With the charges as the kernels round them, the energy doesn't depend on the origin of z.
  const double net_charge = std::accumulate(species.charge.begin(), species.charge.end(), 0.0,
                                            [](double sum, double q) { return sum + Real(q); });
  return std::make_unique<SlabCorrection<Real>>(stream, net_charge, parameters.padding);
}

template std::unique_ptr<Force> make_excluded_dispersion<float>(Stream&, const Species&,
                                                                const std::vector<AtomPair>&,
                                                                double);
template std::unique_ptr<Force> make_excluded_dispersion<double>(Stream&, const Species&,
                                                                 const std::vector<AtomPair>&,
                                                                 double);
template std::unique_ptr<Force> make_slab_correction<float>(Stream&, const Species&,
                                                            const PmeParameters&);
template std::unique_ptr<Force> make_slab_correction<double>(Stream&, const Species&,
                                                             const PmeParameters&);

}  // namespace roil::md
