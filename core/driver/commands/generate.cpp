#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "roil/driver/commands/commands.hpp"
#include "roil/driver/commands/usage.hpp"
#include "roil/io/deck/key_docs.hpp"

namespace roil::driver {
namespace {

/// Text that roff prints as it is.
std::string roff(std::string_view text) {
  std::string plain = "\\&";
  for (const char c : text) {
    plain += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return plain;
}

std::string man_item(const std::string& name, const std::string& value, const std::string& help) {
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(name), roff(value), roff(help));
}

std::string man_options(const Usage& usage) {
  std::string items;
  for (const auto& option : usage.options)
    items += man_item(option.name, option.value, option.help);
  return items;
}

std::string man_page(const Usage& usage) {
  std::string commands;
  for (const Usage& command : usage.commands) {
    std::vector<std::string> arguments;
    for (const auto& option : command.options) {
      if (option.is_argument()) arguments.push_back(option.name);
    }
    commands += man_item(command.name, fmt::to_string(fmt::join(arguments, " ")), command.help);
    if (!command.options.empty()) commands += ".RS\n" + man_options(command) + ".RE\n";
  }
  std::string statuses;
  for (const auto& [status, meaning] :
       {std::pair{finished, "Finished"},
        {bad_input, "A mistake in the command line, the deck or an input"},
        {unstable, "The simulation became unstable"},
        {failed, "A device failed, memory is short, or a file can't be written"},
        {stopped, "Stopped with work left; the same command resumes"}}) {
    statuses += man_item(std::to_string(status), "", meaning);
  }
  return fmt::format(
      ".TH {0} 1 \"\" \"Roil {1}\"\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n.B {0}\n"
      ".I COMMAND\n.RI [ OPTIONS ]\n.SH COMMANDS\n{3}.SH OPTIONS\n{4}.SH EXIT STATUS\n{5}"
      ".SH SEE ALSO\nRoil's manual, in share/doc/roil.\n",
      usage.name, ROIL_VERSION, usage.help, commands, man_options(usage), statuses);
}

std::string option_names(const Usage& usage) {
  std::string names;
  for (const auto& option : usage.options) names += option.is_argument() ? "" : " " + option.name;
  return names;
}

/// For bash. Where it offers nothing, bash offers files.
std::string completion(const Program& program, const Usage& usage) {
  std::set<std::string> keys;
  for (const deck::KeyDoc& entry : deck::document_keys(program.schema)) keys.insert(entry.path);
  const std::map<std::string, std::string> subjects = {
      {"explain", fmt::to_string(fmt::join(keys, " "))},
      {"generate", fmt::to_string(fmt::join(generated_kinds, " "))},
      {"init", R"($("$1" init 2>/dev/null | sed -n 's/^  \([^:]*\):.*/\1/p'))"}};
  std::string names, commands, values;
  for (const Usage& command : usage.commands) {
    names += " " + command.name;
    commands += fmt::format("      {}) options+=\"{}\" words=\"{}\" && break ;;\n", command.name,
                            option_names(command),
                            subjects.contains(command.name) ? subjects.at(command.name) : "");
  }
  for (auto option : usage.options) {
    if (option.is_argument() || option.value.empty()) continue;
    const bool has_choices = std::ranges::any_of(option.value, [](char c) { return c > 'Z'; });
    std::ranges::replace(option.value, '|', ' ');
    values +=
        fmt::format("    {}) words=\"{}\" ;;\n", option.name, has_choices ? option.value : "");
  }
  return fmt::format(R"(_{0}() {{
  local word options="{1}" words="{2}"
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in
{3}    esac
  done
  case $3 in
{4}  esac
  [[ $2 == -* ]] && words=$options
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _{0} {0}
)",
                     usage.name, option_names(usage), names, commands, values);
}

}  // namespace

std::string generate(const std::string& kind, const Program& program, const Usage& usage) {
  if (kind == "schema") return deck::json_schema(program.schema, program.name);
  if (kind == "reference") return deck::reference_page(program.schema, program.name);
  return kind == "man" ? man_page(usage) : completion(program, usage);
}

}  // namespace roil::driver
