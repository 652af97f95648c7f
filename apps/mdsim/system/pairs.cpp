#include "roil/mdsim/system/pairs.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/io/formats/lammps/potentials.hpp"
#include "roil/mdsim/system/system.hpp"
#include "roil/model/molecules/pair_potentials/registry.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

/// One item of the list, as it applies to one pair of types.
struct Entry {
  const Value* source;
  pair::Instance potential;  ///< It has no curve where nothing acts.

  const std::string& type() const { return (*source)["type"].text; }

  bool has_own_range() const {
    const pair::Kind* kind = pair::find_kind(type());
    return kind && kind->has_own_range;
  }

  /// Whether it names no type in particular, so that a later item may take its place.
  bool is_general() const {
    const Value* between = source->find("between");
    return !between || between->item(0).text == "*" || between->item(1).text == "*";
  }
};

/// By pair of types, the lower first.
using Entries = std::map<AtomPair, std::vector<Entry>>;

pair::Instance read_table(const Value& item, const UnitSystem& units) {
  const Value &file = item["file"], *keyword = item.find("keyword"), *cutoff = item.find("cutoff");
  const lammps::PairTable table =
      file.blame([&] { return lammps::PairTable(file.text, keyword ? keyword->text : "", units); });
  if (cutoff && cutoff->number > table.last_distance() * (1 + 1e-12)) {
    cutoff->fail(
        fmt::format("the table ends at {}", units.show(table.last_distance(), Quantity::length)));
  }
  const double last = table.last_distance();
  // Whatever samples the curve at its cutoff may land a rounding error past the table.
  return {[table, last](double r) {
            return pair::Point{table.energy(std::min(r, last)), table.force(std::min(r, last))};
          },
          cutoff ? cutoff->number : last};
}

pair::Instance read_potential(const Value& item, const deck::Deck& deck) {
  if (item["type"].text == "table") return read_table(item, deck.units);
  const pair::Kind* kind = pair::find_kind(item["type"].text);
  if (!kind) return {};
  std::vector<double> values;
  for (const pair::Parameter& parameter : kind->parameters) {
    values.push_back(item[parameter.name].number);
  }
  const Value* cutoff = item.find("cutoff") ? item.find("cutoff") : deck["forces"].find("cutoff");
  if (!cutoff && !kind->has_own_range) item.fail("needs a 'cutoff', here or in 'forces'");
  return kind->make(values, cutoff ? cutoff->number : 0);
}

void add(std::vector<Entry>& entries, const Entry& entry) {
  if (!entries.empty() && entries.back().source == entry.source) return;
  std::erase_if(entries, [&](const Entry& earlier) {
    if (earlier.type() != entry.type() && earlier.potential.curve && entry.potential.curve) {
      return false;
    }
    if (!earlier.is_general()) entry.source->fail("these types have a potential already");
    return true;
  });
  entries.push_back(entry);
}

Entries read_entries(const Value& list, const deck::Deck& deck, const Topology& topology) {
  Entries entries;
  for (const Value& item : list.children) {
    const Entry entry{&item, read_potential(item, deck)};
    const Value* between = item.find("between");
    const Value any{.text = "*"};
    for (const int a : read_types(between ? between->item(0) : any, topology)) {
      for (const int b : read_types(between ? between->item(1) : any, topology)) {
        add(entries[{std::min(a, b), std::max(a, b)}], entry);
      }
    }
  }
  return entries;
}

std::optional<Entry> mixed(const std::vector<Entry>& a, const std::vector<Entry>& b, Mixing rule) {
  if (a.size() != 1 || b.size() != 1 || a[0].type() != b[0].type()) return std::nullopt;
  const pair::Instance &first = a[0].potential, &second = b[0].potential;
  if (!first.lennard_jones) return std::nullopt;
  Entry entry = a[0];
  entry.potential.lennard_jones = mix(*first.lennard_jones, *second.lennard_jones, rule);
  if (first.cutoff != second.cutoff) {
    entry.potential.cutoff = mix({first.cutoff, 1}, {second.cutoff, 1}, rule).sigma;
  }
  return entry;
}

void complete(Entries& entries, const Value& list, const Topology& topology,
              std::optional<Mixing> mixing) {
  for (int b = 0; b < topology.type_count; ++b) {
    for (int a = b; a >= 0; --a) {
      if (!entries[{a, b}].empty()) continue;
      const auto entry = mixing ? mixed(entries[{a, a}], entries[{b, b}], *mixing) : std::nullopt;
      if (entry) {
        entries[{a, b}].push_back(*entry);
      } else if (!topology.manybody) {
        list.fail(fmt::format("has no potential between [{}, {}]; add one, or one of type 'none'{}",
                              topology.type_names[a], topology.type_names[b],
                              a != b && !mixing ? ", or give forces.mixing" : ""));
      }
    }
  }
}

std::optional<Pairs::Table> as_table(const Entries& entries, int type_count) {
  std::optional<Pairs::Table> table;
  for (const auto& [types, list] : entries) {
    for (const Entry& entry : list) {
      const pair::Instance& potential = entry.potential;
      if (!potential.curve) continue;
      if (list.size() > 1 || !potential.lennard_jones || entry.source->find("shift")) return {};
      if (!table) {
        table = {std::vector<SigmaEpsilon>(type_count * type_count), potential.cutoff,
                 entry.has_own_range()};
      }
      if (table->cutoff != potential.cutoff || table->is_repulsive != entry.has_own_range()) {
        return {};
      }
      const auto [a, b] = types;
      table->entries[a * type_count + b] = table->entries[b * type_count + a] =
          *potential.lennard_jones;
    }
  }
  return table;
}

md::PairTerm make_term(AtomPair types, const Entry& entry, const deck::Deck& deck) {
  const Value *shift = entry.source->find("shift"), *modifier = deck["forces"].find("lj_modifier");
  const bool by_default = entry.type() != "table" && (!modifier || modifier->text != "none");
  md::PairTerm term{types, entry.potential.cutoff,
                    entry.has_own_range() || (shift ? shift->flag : by_default)};
  if (entry.potential.lennard_jones) {
    term.potential = coefficients(*entry.potential.lennard_jones);
  } else {
    term.potential = [curve = entry.potential.curve](double r) {
      const auto [energy, force] = curve(r);
      return md::CurvePoint{energy, force};
    };
  }
  return term;
}

}  // namespace

double Pairs::longest_cutoff() const {
  double longest = 0;
  for (const md::PairTerm& term : terms) longest = std::max(longest, term.cutoff);
  return longest;
}

std::vector<int> read_types(const Value& name, const Topology& topology) {
  std::vector<int> named, numbered;
  for (int type = 0; type < topology.type_count; ++type) {
    if (name.text == "*" || name.text == topology.type_names[type]) named.push_back(type);
    if (name.text == std::to_string(type + 1)) numbered.push_back(type);
  }
  if (named.empty() && numbered.empty()) {
    name.fail(fmt::format("the system has no type '{}', but only {}", name.text,
                          fmt::join(topology.type_names, ", ")));
  }
  return named.empty() ? numbered : named;
}

std::optional<Mixing> read_mixing(const deck::Deck& deck) {
  const Value* rule = deck["forces"].find("mixing");
  if (!rule) return std::nullopt;
  return rule->pick<Mixing>({{"geometric", Mixing::geometric},
                             {"arithmetic", Mixing::arithmetic},
                             {"sixth-power", Mixing::sixth_power}});
}

Pairs read_pairs(const Value& list, const deck::Deck& deck, const System& system) {
  const Topology& topology = system.topology;
  std::optional<Mixing> mixing = read_mixing(deck);
  if (!mixing && system.format == FileFormat::lammps) mixing = Mixing::geometric;
  Entries entries = read_entries(list, deck, topology);
  complete(entries, list, topology, mixing);
  std::vector<double> masses(topology.type_count, std::numeric_limits<double>::infinity());
  for (const Atom& atom : topology.atoms) {
    masses[atom.type] = std::min(masses[atom.type], atom.mass);
  }

  Pairs pairs{.table = as_table(entries, topology.type_count)};
  for (const auto& [types, acting] : entries) {
    for (const Entry& entry : acting) {
      if (entry.potential.curve) pairs.terms.push_back(make_term(types, entry, deck));
      const auto& well = entry.potential.lennard_jones;
      if (!well || well->epsilon == 0 || well->sigma == 0) continue;
      const double mass = std::min(masses[types[0]], masses[types[1]]);
      pairs.least_time = std::min(pairs.least_time, well->sigma * std::sqrt(mass / well->epsilon));
    }
  }
  return pairs;
}

}  // namespace roil::mdsim
