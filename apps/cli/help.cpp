#include "apps/cli/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "apps/cli/command.h"

namespace geoarc::cli {
namespace {

using verbs::Option;

constexpr std::size_t kHelpColumn = 30;
constexpr std::size_t kLineWidth = 104;
constexpr const char* kPurpose =
    "finds where lines meet on the globe, how near they come, and what areas they share";
constexpr const char* kUnits =
    "Longitude comes first. Angles are degrees, and lengths metres. A LENGTH may have a unit (mm, cm, m, km, "
    "ft, mi, nmi), and so may "
    "a DURATION, which is otherwise in seconds (ms, s, min, h, d).";
constexpr const char* kInputs = "An input is a file, - for standard input, a quoted glob or @list.txt.";

// Lines after the first start with `indent` spaces.
std::string wrap(std::string_view text, std::size_t indent = 0) {
  std::istringstream words{std::string(text)};
  std::string wrapped;
  std::size_t column = indent;
  for (std::string word; words >> word; column += word.size() + 1) {
    const bool is_full = column + word.size() > kLineWidth;
    if (is_full) column = indent;
    if (!wrapped.empty()) wrapped += is_full ? '\n' + std::string(indent, ' ') : " ";
    wrapped += word;
  }
  return wrapped + '\n';
}

std::string entry(const std::string& term, std::string_view meaning) {
  const std::string start = fmt::format("  {:<{}}", term + "  ", kHelpColumn - 2);
  return (start.size() > kHelpColumn ? "  " + term + '\n' + std::string(kHelpColumn, ' ') : start) +
         wrap(meaning, kHelpColumn);
}

std::string spelling(const Option& option) {
  return fmt::format("{}--{}{}{}", option.letter != 0 ? fmt::format("-{}, ", option.letter) : "", option.name,
                     option.form.empty() ? "" : " ", option.form);
}

std::string usage(const verbs::VerbInfo& info) {
  std::string text = fmt::format("geoarc {}", info.name);
  for (const verbs::InputInfo& input : info.inputs)
    text += input.is_required ? fmt::format(" {}", input.name) : fmt::format(" [{}]", input.name);
  return text + " [OPTIONS]";
}

// Calls visit(option) for those that mean something to the verb.
template <class Visit>
void for_each_option(const verbs::VerbEntry& verb, const Visit& visit) {
  Command command(verb);
  for (const Option& option : command.request.options().all()) {
    if (std::ranges::count(verb.info.unused_options, option.name) == 0) visit(option);
  }
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  return escaped + '\n';
}

}  // namespace

std::string overview() {
  std::string text = fmt::format("geoarc {}.\n\nUsage: geoarc VERB INPUT... [OPTIONS]\n\nVerbs:\n", kPurpose);
  for (const verbs::VerbEntry& verb : verbs::all_verbs())
    text += fmt::format("  {:<12}{}\n", verb.info.name, verb.info.purpose);
  return text +
         "\n`geoarc VERB --help` lists a verb's options, and `geoarc --version` the GPU.\n\nExample:\n  " +
         verbs::all_verbs().front().info.example;
}

std::string help_for(const verbs::VerbEntry& verb) {
  const verbs::VerbInfo& info = verb.info;
  std::string text =
      wrap(fmt::format("{}. {}", info.purpose, info.details)) + fmt::format("\nUsage: {}\n", usage(info));
  for (const verbs::InputInfo& input : info.inputs) text += entry(input.name, input.help);
  text += fmt::format("\nExample:\n  {}\n", info.example);
  std::optional<std::string_view> group;
  for_each_option(verb, [&](const Option& option) {
    if (std::exchange(group, option.group) != option.group) {
      text += fmt::format("\n{}{}:\n", option.group.empty() ? "Options" : option.group,
                          option.is_per_input && info.inputs.size() > 1
                              ? " (both inputs, or one as --a-NAME or --b-NAME)"
                              : "");
    }
    text += entry(spelling(option), option.help);
  });
  return text + '\n' + wrap(fmt::format("{} {}", kInputs, kUnits));
}

std::string man_page() {
  std::string verbs_text;
  std::string shared_text;
  std::vector<std::string> shared_names;
  for (const verbs::VerbEntry& verb : verbs::all_verbs()) {
    const verbs::VerbInfo& info = verb.info;
    verbs_text += ".SS " + roff(usage(info)) + roff(fmt::format("{}. {}", info.purpose, info.details)) +
                  ".PP\n.EX\n" + roff(info.example) + ".EE\n";
    for (const verbs::InputInfo& input : info.inputs)
      verbs_text += ".TP\n" + roff(input.name) + roff(input.help);
    for_each_option(verb, [&](const Option& option) {
      if (!option.group.empty() && std::ranges::count(shared_names, option.name) > 0) return;
      if (!option.group.empty()) shared_names.emplace_back(option.name);
      (option.group.empty() ? verbs_text : shared_text) +=
          ".TP\n" + roff(spelling(option)) + roff(option.help);
    });
  }
  return fmt::format(
      ".TH GEOARC 1 \"\" \"geoarc {}\"\n.SH NAME\ngeoarc \\- {}\n.SH SYNOPSIS\ngeoarc VERB INPUT... "
      "[OPTIONS]\n.SH DESCRIPTION\n{}{}"
      ".SH VERBS\n{}.SH SHARED OPTIONS\n{}{}.SH EXIT STATUS\n0 for success, 1 for bad input or a failed "
      "write, and 2 for bad usage.\n",
      version(), kPurpose, roff(kInputs), roff(kUnits), verbs_text,
      roff("Those for reading apply to both inputs, or to one as --a-NAME or --b-NAME."), shared_text);
}

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const verbs::VerbEntry& verb : verbs::all_verbs()) {
    std::string flags;
    for_each_option(verb, [&](const Option& option) {
      flags += fmt::format("--{} ", option.name);
      if (option.is_per_input && verb.info.inputs.size() > 1)
        flags += fmt::format("--a-{0} --b-{0} ", option.name);
      if (option.form.find('|') == std::string_view::npos || std::islower(option.form[0]) == 0) return;
      std::string choices(option.form);
      std::ranges::replace(choices, '|', ' ');
      cases += fmt::format("    {0}:--{1}:* | {0}:--[ab]-{1}:*) words='{2}' ;;\n", verb.info.name,
                           option.name, choices);
    });
    names += fmt::format("{} ", verb.info.name);
    cases += fmt::format("    {}:*:-*) words='{}--help' ;;\n", verb.info.name, flags);
  }
  return fmt::format(
      "_geoarc() {{\n  local words=''\n  case ${{COMP_WORDS[1]}}:$3:$2 in\n{}  esac\n"
      "  ((COMP_CWORD > 1)) || words='{}--help --version'\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" "
      "-- \"$2\")\n}}\n"
      "complete -o default -F _geoarc geoarc\n",
      cases, names);
}

}  // namespace geoarc::cli
