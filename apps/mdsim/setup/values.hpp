#pragma once

#include <array>
#include <string>
#include <vector>

#include "roil/io/deck_value.hpp"
#include "roil/model/molecules/topology.hpp"

// Kinds of value that several keys have.
namespace roil::mdsim {

/// The atoms that a selection in the deck picks. Throws InputError if there are none.
std::vector<int> read_selection(const deck::Value& selection, const Topology& topology);

/// How often a block of `atoms` is repeated along each axis. Throws InputError for too many.
std::array<int, 3> read_counts(const deck::Value& list, std::size_t atoms);

/// The items of a list of texts, which may be absent.
std::vector<std::string> read_texts(const deck::Value* list);

}  // namespace roil::mdsim
