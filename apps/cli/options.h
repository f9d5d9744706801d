// Declares and parses one verb's command line. The variables that options fill must outlive parse().
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "values.h"

namespace geoarc::cli {

// Takes an option's text, or throws a UsageError, to which the option's name is then added.
using Setter = std::function<void(const std::string&)>;

class Options {
 public:
  Options(const std::string& command, const std::string& description, const std::string& footer);
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;
  ~Options();

  // The heading in the help for the options that follow. Under "" they are hidden.
  void set_group(std::string heading) { group_ = std::move(heading); }

  // `name` is "--long" or "-s,--long", `form` stands for the value in the help, and `help` gives the unit
  // and the default.
  void flag(const std::string& name, const std::string& help, const std::function<void()>& set);
  void value(const std::string& name, const std::string& form, const std::string& help, const Setter& set,
             bool may_repeat = false);
  void positional(const std::string& name, const std::string& help, std::string& variable, bool required);

  void flag(const std::string& name, const std::string& help, bool& variable) {
    flag(name, help, [&variable] { variable = true; });
  }
  void text(const std::string& name, const std::string& form, const std::string& help,
            std::string& variable) {
    value(name, form, help, [&variable](const std::string& given) { variable = given; });
  }
  // `parser` is one of the functions in values.h, and `variable` a double or an optional one.
  template <class T>
  void number(const std::string& name, const std::string& form, const std::string& help, T& variable,
              double (*parser)(const std::string&)) {
    value(name, form, help, [&variable, parser](const std::string& given) { variable = parser(given); });
  }
  // `words` is such as "all|between|within", in the order of the enumeration's values.
  template <class Enum>
  void choice(const std::string& name, const std::string& words, const std::string& help, Enum& variable) {
    value(name, words, help,
          [&variable, words](const std::string& given) { variable = Enum(parse_choice(given, words)); });
  }

  // False if the help was asked for, and has been printed. Throws UsageError.
  bool parse(std::span<const std::string> arguments);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::string group_ = "Options";
};

}  // namespace geoarc::cli
