#pragma once

// Suggestions for misspelled words in error messages.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roil {

/// The candidate that `word` most likely misspells, or none if all are too different from it.
std::optional<std::string> closest_word(std::string_view word,
                                        const std::vector<std::string>& candidates);

/// The end of an error message: "; did you mean 'WORD'?" with the closest candidate, or an empty
/// string.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

/// `text` with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

}  // namespace roil
