#include "roil/mdsim/features/plumed/plumed_bias.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <numeric>
#include <system_error>
#include <utility>

#include "roil/mdsim/features/plumed/plumed_folder.hpp"

namespace roil::mdsim {

PlumedBias::PlumedBias(const deck::Value& input, std::string label, PlumedSettings settings)
    : input_(input), label_(std::move(label)), settings_(std::move(settings)) {
  settings_.input = std::filesystem::path(input.text).filename();
}

PlumedBias::~PlumedBias() { stop(); }

void PlumedBias::stop() {
  process_.reset();
  if (temporary_folder_.empty()) return;
  std::error_code ignored;
  remove_all(std::exchange(temporary_folder_, {}), ignored);
  settings_.folder.clear();
}

void PlumedBias::check() {
  request();
  stop();
}

void PlumedBias::work_in(const std::filesystem::path& output_folder) {
  stop();
  settings_.folder = absolute(output_folder / label_);
}

void PlumedBias::start() {
  if (settings_.folder.empty()) {
    std::string pattern = std::filesystem::temp_directory_path() / "roil-plumed-XXXXXX";
    if (!mkdtemp(pattern.data())) throw std::system_error(errno, std::generic_category(), pattern);
    temporary_folder_ = pattern;
    settings_.folder = temporary_folder_ / label_;
  }
  settings_.restarts = steps_ > 0;
  settings_.restarts ? rewind_plumed_files(settings_.folder, marks_)
                     : make_plumed_folder(input_.text, settings_.folder);
  process_.emplace(settings_);
}

std::vector<int> PlumedBias::request() {
  input_.blame([&] {
    if (!process_ && steps_ > 0) {
      // `resume` needs them all.
      atoms_.resize(settings_.masses.size());
      std::iota(atoms_.begin(), atoms_.end(), 0);
      return;
    }
    if (!process_) start();
    const std::span<const int> needed = process_->prepare(steps_);
    atoms_.assign(needed.begin(), needed.end());
  });
  return atoms_;
}

/// PLUMED takes the first step after a restart for one that the earlier run has had, and adds no
/// hill in it. So it first gets the step before, and what it writes for that is dropped.
void PlumedBias::resume(std::span<const Vec3d> positions, const Box& box) {
  start();
  std::ranges::copy(positions, process_->positions().begin());
  process_->prepare(steps_ - 1);
  process_->evaluate(box);
  process_->update();
  process_->flush();
  rewind_plumed_files(settings_.folder, marks_);
  std::ranges::fill(process_->forces(), Vec3d{});
  process_->prepare(steps_);
}

md::EnergyAndVirial PlumedBias::evaluate(std::span<Vec3d> vectors, const Box& box) {
  return input_.blame([&] {
    if (!process_) resume(vectors, box);
    for (std::size_t k = 0; k < atoms_.size(); ++k) process_->positions()[atoms_[k]] = vectors[k];
    const md::EnergyAndVirial result = process_->evaluate(box);
    for (std::size_t k = 0; k < atoms_.size(); ++k) vectors[k] = process_->forces()[atoms_[k]];
    return result;
  });
}

void PlumedBias::accept() {
  process_->update();
  ++steps_;
}

void PlumedBias::save(Archive& archive) {
  if (process_) {
    input_.blame([&] { process_->flush(); });
    marks_ = mark_plumed_files(settings_.folder, settings_.input);
  }
  archive.put(label_ + "/steps", Archive::Integers{steps_});
  archive.put_group(label_ + "/files/", marks_);
}

void PlumedBias::restore(const Archive& archive) {
  if (!archive.contains(label_ + "/steps")) return;
  const std::int64_t steps = archive.get<Archive::Integers>(label_ + "/steps", 1).front();
  // A new force in the course of a run finds PLUMED where the old one left it.
  if (steps != steps_) process_.reset();
  steps_ = steps;
  marks_ = archive.group(label_ + "/files/");
}

}  // namespace roil::mdsim
