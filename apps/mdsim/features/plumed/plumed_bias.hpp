#pragma once

// A PLUMED input as a bias on the host, over one stage or several in a row.

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "roil/io/deck_value.hpp"
#include "roil/md/forces/bias/host_bias.hpp"
#include "roil/mdsim/features/plumed/plumed_process.hpp"

namespace roil::mdsim {

class PlumedBias final : public md::HostBias {
 public:
  /// `input` is the deck's key, which outlives this. `label` is the name of its folder.
  PlumedBias(const deck::Value& input, std::string label, PlumedSettings settings);
  ~PlumedBias() override;

  /// Throws InputError unless PLUMED can be loaded, and takes the input.
  void check();
  /// Has it work below `output_folder`. Until then it works in a temporary folder.
  void work_in(const std::filesystem::path& output_folder);

  std::string name() const override { return "plumed"; }
  std::vector<int> request() override;
  md::EnergyAndVirial evaluate(std::span<Vec3d> vectors, const Box& box) override;
  void accept() override;
  void save(Archive& archive) override;
  void restore(const Archive& archive) override;

 private:
  void start();
  void resume(std::span<const Vec3d> positions, const Box& box);
  /// Ends the process, and removes a temporary folder.
  void stop();

  const deck::Value& input_;
  std::string label_;
  PlumedSettings settings_;
  std::filesystem::path temporary_folder_;
  std::optional<PlumedProcess> process_;
  /// The steps taken, and the state of the files at the last checkpoint.
  std::int64_t steps_ = 0;
  Archive marks_;
  /// The atoms of the last `request`.
  std::vector<int> atoms_;
};

}  // namespace roil::mdsim
