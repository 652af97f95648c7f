#include <algorithm>

#include <fmt/core.h>

#include "roil/mdsim/features/system/lammps_data.hpp"
#include "roil/mdsim/system/sources.hpp"

namespace roil::mdsim {
namespace {

using deck::Value;

void refuse_foreign_keys(const deck::Deck& deck, FileFormat format) {
  const auto refuse_unless = [&](bool applies, const Value& record,
                                 std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (const Value* key = record.find(name); key && !applies) {
        key->fail(fmt::format("does not apply to {} files", format_name(format)));
      }
    }
  };
  const bool is_lammps = format == FileFormat::lammps,
             is_bare = is_lammps || format == FileFormat::xyz;
  refuse_unless(format == FileFormat::gromacs, deck["system"], {"include_dirs", "defines"});
  refuse_unless(is_lammps, deck["system"], {"lammps"});
  refuse_unless(is_lammps, deck["forces"], {"special_bonds"});
  refuse_unless(is_bare, deck["system"], {"elements", "types"});
  refuse_unless(is_bare, deck["forces"], {"pair", "mixing", "manybody"});
}

ReadOptions read_options(const deck::Deck& deck) {
  const Value& keys = deck["system"];
  ReadOptions options{.units = deck.units,
                      .defines = read_texts(keys.find("defines")),
                      .elements = read_texts(keys.find("elements"))};
  if (const Value* folders = keys.find("include_dirs")) {
    for (const Value& folder : folders->children) {
      if (!std::filesystem::is_directory(folder.text)) folder.fail(folder.text + " is no folder");
      options.include_dirs.emplace_back(folder.text);
    }
  }
  if (const Value* types = keys.find("types")) {
    for (const Value& type : types->children) {
      if (const Value* mass = type.find("mass")) options.masses[type.name] = mass->number;
    }
  }
  if (const Value* unit = keys.find("velocity_unit")) options.velocity_unit = unit->text;
  if (const Value* periodic = keys.find("periodic")) {
    for (int axis = 0; axis < 3; ++axis) options.periodic[axis] = periodic->item(axis).flag;
  }
  return options;
}

/// A many-body potential has no Coulomb term in any engine, whatever charges an XYZ file holds.
void drop_idle_charges(const deck::Deck& deck, System& system) {
  if (!deck["forces"].find("manybody") || !system.has_charges() || asks_for_electrostatics(deck) ||
      system.options.keeps_first_reading) {
    return;
  }
  for (Atom& atom : system.topology.atoms) atom.charge = 0;
  system.notes.emplace_back(
      "the charges exert no force beside a many-body potential; 'forces.electrostatics: {method: "
      "pme}' makes them act");
}

}  // namespace

System read_files(const deck::Deck& deck, bool keeps_first_reading) {
  const Value &keys = deck["system"], &path = keys["topology"];
  System system{.format = path.blame([&] { return recognise_format(path.text); })};
  refuse_foreign_keys(deck, *system.format);
  require_few_types(deck);
  system.options = read_options(deck);
  system.options.keeps_first_reading = keeps_first_reading;
  const bool is_data_file = system.format == FileFormat::lammps;
  TopologyFile file = is_data_file
                          ? read_data_file(deck, system.options)
                          : path.blame([&] { return read_topology(path.text, system.options); });
  if (const Value* given = keys.find("coordinates")) {
    file.coordinates =
        given->blame([&] { return read_coordinates(given->text, file.topology, system.options); });
  } else if (!file.coordinates) {
    keys.fail(fmt::format("needs 'coordinates', since {} topologies have none",
                          format_name(file.format)));
  }
  if (const Value* unit = keys.find("velocity_unit");
      unit && (file.coordinates->format != FileFormat::xyz || deck.units.is_reduced())) {
    unit->fail("applies only to an XYZ file, and not under 'units: lj'");
  }
  if (const Value* index = keys.find("index")) {
    index->blame([&] { read_index_groups(index->text, file.topology); });
  }
  system.topology = std::move(file.topology);
  system.frame = std::move(file.coordinates->frame);
  if (!system.frame.box && file.forces.box) {
    system.frame.box = file.forces.box;
    file.notes.emplace_back("the coordinates have no box, so it is that of the System");
  }
  if (!file.forces.is_periodic && !keys.find("periodic")) system.frame.box.reset();
  system.periodic = file.coordinates->periodic.value_or(all_periodic);
  system.coordinate_format = file.coordinates->format;
  system.stated = std::move(file.forces);
  system.restraints = std::move(file.restraints);
  system.included = std::move(file.included);
  system.notes = std::move(file.notes);
  if (system.has_force_field()) return system;

  if (const Value* types = keys.find("types")) {
    for (const Value& type : types->children) {
      read_types({.path = type.path, .place = type.place, .text = type.name}, system.topology);
    }
  }
  if (!is_data_file) drop_idle_charges(deck, system);
  add_potentials(deck, system);
  if (is_data_file) complete_data_system(deck, system);
  require_scalable_pairs(deck, system);
  return system;
}

}  // namespace roil::mdsim
