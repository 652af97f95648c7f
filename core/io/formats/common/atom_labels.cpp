#include "roil/io/formats/common/atom_labels.hpp"

#include <charconv>
#include <map>
#include <string>
#include <utility>

#include "roil/model/molecules/molecules.hpp"
#include "roil/model/molecules/water.hpp"

namespace roil {

std::optional<int> ResidueCounter::read(std::string_view field) {
  int number = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  if (error != std::errc() || end != field.data() + field.size()) return std::nullopt;
  if (last_ == period_ - 1 && number == 0) offset_ += period_;
  // Any other step back starts another chain.
  if (number < last_ && last_ != period_ - 1) offset_ = 0;
  last_ = number;
  return number + offset_;
}

std::vector<AtomLabel> label_molecules(const Topology& topology) {
  const Molecules molecules(topology);
  const std::vector<bool> is_water = water_atoms(topology);
  std::map<std::pair<int, int>, int> counts;
  std::vector<AtomLabel> labels;
  for (const Atom& atom : topology.atoms) {
    const int molecule = molecules.of_atoms()[labels.size()];
    labels.push_back({atom.name + std::to_string(++counts[{molecule, atom.element}]),
                      is_water[labels.size()] ? "HOH" : "MOL", std::to_string(molecule)});
  }
  return labels;
}

void apply_names(const std::vector<AtomLabel>& labels, Topology& topology) {
  topology.residue_names.clear();
  topology.residue_numbers.clear();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (i == 0 || labels[i].residue_id != labels[i - 1].residue_id) {
      topology.residue_names.push_back(labels[i].residue_name);
    }
    topology.atoms[i].name = labels[i].name;
    topology.atoms[i].residue = static_cast<int>(topology.residue_names.size()) - 1;
  }
}

void apply_residue_numbers(const std::vector<AtomLabel>& labels, Topology& topology) {
  std::vector<int> numbers;
  std::string chains, insertions;
  bool counts_from_one = true;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const AtomLabel& label = labels[i];
    const int residue = topology.atoms[i].residue;
    if (i > 0 && residue == topology.atoms[i - 1].residue) {
      if (label.residue_number != labels[i - 1].residue_number) return;
      continue;
    }
    if (residue != std::ssize(numbers)) return;
    if (i > 0 && label.residue_id == labels[i - 1].residue_id) return;
    numbers.push_back(label.residue_number.value_or(i == 0 ? 1 : numbers.back() + 1));
    chains += label.chain;
    insertions += label.insertion;
    counts_from_one = counts_from_one && numbers.back() == residue + 1;
  }
  if (numbers.size() != topology.residue_names.size()) return;
  if (chains.find_first_not_of(' ') != std::string::npos) topology.residue_chains = chains;
  if (insertions.find_first_not_of(' ') != std::string::npos) {
    topology.residue_insertions = insertions;
  }
  if (!counts_from_one) topology.residue_numbers = std::move(numbers);
}

std::string_view residue_name(const Topology& topology, const Atom& atom) {
  if (topology.residue_names.empty() || topology.residue_names[atom.residue].empty()) return "MOL";
  return topology.residue_names[atom.residue];
}

}  // namespace roil
