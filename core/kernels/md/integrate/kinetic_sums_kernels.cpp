#include "roil/md/integrate/for_each_group.hpp"
#include "roil/md/integrate/kinetic_sums.hpp"
#include "roil/md/integrate/sum_kinetic.hpp"

namespace roil::md {

template <class Real>
void sum_kinetic(Stream& stream, const StepTask<Real>& task, KineticEstimator estimator,
                 bool with_forces) {
  sum_over_groups<true>(stream, "measure", task, &task.control->kinetic,
                        SumKinetic{estimator, with_forces});
}

template void sum_kinetic(Stream&, const StepTask<float>&, KineticEstimator, bool);
template void sum_kinetic(Stream&, const StepTask<double>&, KineticEstimator, bool);

}  // namespace roil::md
