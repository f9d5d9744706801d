#include "options.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <sstream>

#include "geoarc/error.h"

namespace geoarc::cli {
namespace {

constexpr std::size_t kHelpColumn = 30;
constexpr std::size_t kLineWidth = 100;

std::string wrap(const std::string& text, std::size_t width) {
  std::istringstream words(text);
  std::string wrapped;
  std::size_t line = 0;
  for (std::string word; words >> word; line += word.size() + 1) {
    if (line + word.size() > width) line = 0;
    if (!wrapped.empty()) wrapped += line == 0 ? '\n' : ' ';
    wrapped += word;
  }
  return wrapped;
}

std::string wrap_help(const std::string& help) { return wrap(help, kLineWidth - kHelpColumn); }

}  // namespace

struct Options::Parser {
  CLI::App app;
};

Options::Options(const std::string& command, const std::string& description, const std::string& footer)
    : parser_(std::make_unique<Parser>()) {
  CLI::App& app = parser_->app;
  app.name(command)->description(wrap(description, kLineWidth) + '\n')->footer(footer);
  app.get_formatter()->column_width(kHelpColumn);
  app.get_formatter()->label("Positionals", "Inputs");
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206
  // These are laid out already.
  app.get_formatter()->enable_description_formatting(false);
  app.get_formatter()->enable_footer_formatting(false);
#endif
  app.set_help_flag("-h,--help", "Print this help");
}

Options::~Options() = default;

void Options::flag(const std::string& name, const std::string& help, const std::function<void()>& set) {
  parser_->app.add_flag_callback(name, set, wrap_help(help))->group(group_);
}

void Options::value(const std::string& name, const std::string& form, const std::string& help,
                    const Setter& set, bool may_repeat) {
  const auto take = [set, may_repeat, name = name.substr(name.find(',') + 1)](const CLI::results_t& texts) {
    if (texts.size() > 1 && !may_repeat) throw UsageError(name + " is given more than once");
    try {
      for (const std::string& text : texts) set(text);
    } catch (const UsageError& error) {
      throw UsageError(name + ": " + error.what());
    }
    return true;
  };
  parser_->app.add_option(name, take, wrap_help(help))->option_text(form)->take_all()->group(group_);
}

void Options::positional(const std::string& name, const std::string& help, std::string& variable,
                         bool required) {
  const auto take = [&variable, name](const CLI::results_t& texts) {
    // An unset shell variable would otherwise turn a job on two inputs into one on a single input.
    if (texts.front().empty()) throw UsageError("the name of input " + name + " is empty");
    variable = texts.front();
    return true;
  };
  parser_->app.add_option(name, take, wrap_help(help))->option_text(" ")->required(required);
}

bool Options::parse(std::span<const std::string> arguments) {
  try {
    std::vector<std::string> last_first(arguments.rbegin(), arguments.rend());
    parser_->app.parse(last_first);
    return true;
  } catch (const CLI::CallForHelp&) {
    std::cout << parser_->app.help();
    return false;
  } catch (const CLI::ExtrasError& error) {
    const bool is_option = parser_->app.remaining().front().starts_with('-');
    throw UsageError(error.what() +
                     std::string(is_option ? "" : ". To read many files as one input, quote their glob"));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
}

}  // namespace geoarc::cli
