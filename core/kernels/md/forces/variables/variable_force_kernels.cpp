#include <optional>
#include <string>

#include "roil/md/forces/variables/evaluation.hpp"
#include "roil/md/forces/variables/variable_force.hpp"
#include "roil/md/state/force_task.hpp"

namespace roil::md {
namespace {

constexpr const char *last_step_entry = "stage/variables/last_step",
                     *restraint_states_entry = "stage/variables/restraints",
                     *bias_entries = "forces/bias/";

template <class Real>
class DeviceVariables final : public VariableForce {
 public:
  DeviceVariables(const Topology& topology, const Stage& stage)
      : topology_(topology), stage_(stage) {}

  std::vector<std::string> energy_terms() const override {
    return has_bias() ? std::vector<std::string>{"bias"} : std::vector<std::string>{};
  }

  std::vector<Parameter> parameters() const override {
    std::vector<Parameter> all;
    for (std::size_t index = 0; index < stage_.collective_restraints.size(); ++index) {
      const CollectiveRestraint& restraint = stage_.collective_restraints[index];
      all.push_back({name_of(index, "k"), restraint.k});
      all.push_back({name_of(index, "target"), restraint.target});
    }
    return all;
  }

  void restore(const Archive& archive, Stream& stream) override {
    Archive whole;
    whole.put_group(archive_group, archive);
    const RestraintReferences references = load_references(whole, stage_);
    const VariableTables tables(topology_, stage_, references);
    upload(stream, tables);

    const bool has_begun = archive.contains(last_step_entry);
    EvaluationNote note{EvaluationNote::none, EvaluationNote::none};
    std::vector<RestraintState> states(tables.restraints.size());
    if (has_begun) note.last_step = archive.get<Archive::Integers>(last_step_entry, 1).front();
    for (std::size_t k = 0; has_begun && k < states.size(); ++k) {
      const auto& saved = archive.get<Archive::Reals>(restraint_states_entry, 3 * states.size());
      states[k] = {saved[3 * k], saved[3 * k + 1], saved[3 * k + 2]};
    }
    note_ = {stream, std::vector{note}};
    restraint_states_ = {stream, states};
    if (has_bias()) {
      const bool goes_on = has_begun || stage_.biasing->bias->continues;
      bias_.emplace(stream, *stage_.biasing, goes_on ? archive.group(bias_entries) : Archive{});
    }
  }

  void after_sort(const ForceStep& step) override { clock_ = &step.task<Real>().control->clock; }

  void add_forces(const ForceStep& step) override {
    Stream& stream = step.stream;
    const ForceTask<Real>& task = step.task<Real>();
    EvaluateVariables body = make_kernel(step.view);
    body.counts = task.tally == Tally::everything ? all_ : acting_;
    if (body.counts.nodes == 0) return;
    body.offset = task.offset;
    if (task.tally != Tally::nothing) {
      body.sums = &task.control->potential[listed_branch];
      body.counts.is_small = false;
    }
    const int members = body.counts.is_small ? 0 : body.counts.members;
    if (members > 0)
      for_each_team(stream, "sum over groups", body.counts.chunks, SumChunk{body.members});
    for_each_team(stream, "count pairs", body.counts.batches, SumPairBatch<Real>{body.pairs});
    run_block(stream, "variables", body);
    spread(stream, "forces on groups", members, body.members, body.sums);
    spread(stream, "forces on pairs", body.counts.batches, body.pairs, body.sums);
    if (bias_ && task.tally == Tally::everything)
      step.for_each_summing("energy of the bias", 1, 0, AddBiasEnergy{note_.data()});
  }

  void report(const ForceStep& step, std::map<std::string, double>& found) override {
    const std::vector<double> values = values_.download(step.stream);
    for (std::size_t index = 0; index < named_nodes_.size(); ++index)
      found[(*stage_.biasing->variables)[index].name] = values[named_nodes_[index]];
    if (bias_) bias_->report(step.stream, found);
    if (restrained_.empty()) return;
    const std::vector<RestraintState> states = restraint_states_.download(step.stream);
    for (std::size_t index = 0; index < states.size(); ++index) {
      found[name_of(index, "target")] = states[index].target;
      found[name_of(index, "work")] = states[index].work + states[index].new_work;
    }
  }

  void save(Archive& archive, Stream& stream) const override {
    learn_from_steps_taken(stream);
    archive.put(last_step_entry, Archive::Integers{note_.download(stream).front().last_step});
    if (bias_) archive.put_group(bias_entries, bias_->save(stream));
    if (restrained_.empty()) return;
    Archive::Reals states;
    for (const RestraintState& state : restraint_states_.download(stream))
      states.insert(states.end(), {state.origin, state.work, state.last_value});
    archive.put(restraint_states_entry, std::move(states));
  }

  std::vector<double> restraint_values(Stream& stream) const override {
    const std::vector<double> values = values_.download(stream);
    std::vector<double> picked;
    picked.reserve(restrained_.size());
    for (const int node : restrained_) picked.push_back(values[node]);
    return picked;
  }

  std::vector<BiasSample> bias_samples(Stream& stream) const override {
    if (!bias_) return {};
    learn_from_steps_taken(stream);
    return bias_->samples(stream);
  }

 private:
  bool has_bias() const { return stage_.biasing && stage_.biasing->bias; }

  std::string name_of(std::size_t restraint, const char* part) const {
    const std::string& name = stage_.collective_restraints[restraint].name;
    return (name.empty() ? "collective_restraints." + std::to_string(restraint) : name) + "." +
           part;
  }

  void upload(Stream& stream, const VariableTables& tables) {
    acting_ = tables.acting;
    all_ = tables.all;
    named_nodes_ = tables.named_nodes;
    for (const VariableRestraint& restraint : tables.restraints)
      restrained_.push_back(restraint.node);
    geometries_ = {stream, tables.geometries};
    groups_ = {stream, tables.groups};
    members_ = {stream, tables.members};
    chunks_ = {stream, tables.chunks};
    coordinations_ = {stream, tables.coordinations};
    batches_ = {stream, tables.batches};
    partners_ = {stream, tables.partners};
    steps_ = {stream, tables.steps};
    restraints_ = {stream, tables.restraints};
    restraint_order_ = {stream, tables.restraint_order};
    restrained_nodes_ = {stream, tables.restrained_nodes};
    moments_ = {stream, tables.chunks.size()};
    gradients_ = {stream, tables.groups.size()};
    batch_sums_ = {stream, tables.batches.size()};
    results_ = {stream, tables.steps.size()};
    values_ = {stream, static_cast<std::size_t>(all_.nodes)};
    slopes_ = {stream, static_cast<std::size_t>(all_.nodes)};
  }

  EvaluateVariables make_kernel(const ForceView& view) const {
    EvaluateVariables body{.members = {view, members_.data(), chunks_.data(), groups_.data(),
                                       moments_.data(), gradients_.data(), slopes_.data()},
                           .pairs = {view, coordinations_.data(), batches_.data(), partners_.data(),
                                     batch_sums_.data(), slopes_.data()},
                           .geometries = geometries_.data(),
                           .steps = steps_.data(),
                           .results = results_.data(),
                           .values = values_.data(),
                           .restraint_count = static_cast<int>(restraints_.size()),
                           .restrained_node_count = static_cast<int>(restrained_nodes_.size()),
                           .restraints = restraints_.data(),
                           .restraint_order = restraint_order_.data(),
                           .restrained_nodes = restrained_nodes_.data(),
                           .restraint_states = restraint_states_.data(),
                           .bias_nodes = {-1, -1, -1},
                           .excluding_node = -1,
                           .note = note_.data(),
                           .clock = clock_};
    if (!bias_) return body;
    const Bias& bias = *stage_.biasing->bias;
    body.bias = bias_->view();
    for (std::size_t k = 0; k < bias.variables.size(); ++k)
      body.bias_nodes[k] = named_nodes_[bias.variables[k]];
    if (const auto* opes = std::get_if<Opes>(&bias.method); opes && opes->excluded)
      body.excluding_node = named_nodes_[*opes->excluded];
    return body;
  }

  template <class Body>
  static void spread(Stream& stream, const char* name, int count, const Body& body,
                     PotentialSums* sums) {
    if (sums) return parallel_sum(stream, name, count, &sums->virial, body);
    parallel_for(stream, name, count, WithoutVirial<Body>{body});
  }

  /// Does now what the next evaluation would do first.
  void learn_from_steps_taken(Stream& stream) const {
    EvaluateVariables body = make_kernel({});
    body.only_learns = true;
    run_block(stream, "variables", body);
  }

  const Topology& topology_;
  const Stage& stage_;
  const Clock* clock_ = nullptr;
  VariableCounts acting_{}, all_{};
  /// The node of each named variable, and of each restraint.
  std::vector<int> named_nodes_, restrained_;
  Buffer<GeometricVariable> geometries_;
  Buffer<VariableGroup> groups_;
  Buffer<GroupMember> members_;
  Buffer<IndexRange> chunks_;
  Buffer<GroupMoments> moments_;
  Buffer<GroupGradient> gradients_;
  Buffer<CoordinationVariable> coordinations_;
  Buffer<PairBatch> batches_;
  Buffer<PairBatchSums> batch_sums_;
  Buffer<int> partners_, restraint_order_;
  Buffer<ExpressionStep> steps_;
  Buffer<OperationResult> results_;
  Buffer<double> values_, slopes_;
  Buffer<VariableRestraint> restraints_;
  Buffer<RestrainedNode> restrained_nodes_;
  Buffer<RestraintState> restraint_states_;
  Buffer<EvaluationNote> note_;
  std::optional<AdaptiveBias> bias_;
};

}  // namespace

template <class Real>
std::unique_ptr<VariableForce> make_variable_force(const Topology& topology, const Stage& stage) {
  const bool has_named = stage.biasing && !stage.biasing->variables->empty();
  if (!has_named && stage.collective_restraints.empty()) return nullptr;
  return std::make_unique<DeviceVariables<Real>>(topology, stage);
}

template std::unique_ptr<VariableForce> make_variable_force<float>(const Topology&, const Stage&);
template std::unique_ptr<VariableForce> make_variable_force<double>(const Topology&, const Stage&);

}  // namespace roil::md
