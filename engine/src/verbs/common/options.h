// The options of a verb, as one table. The command makes its flags, help and completion from it, and Python
// looks up its keyword arguments there.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/src/verbs/common/quantities.h"

namespace geoarc::verbs {

enum class Arity : std::uint8_t {
  kFlag,
  kOne,
  kRepeated,  // One value each time that it is given.
  kList,      // The command separates the items with commas.
};

// For whom an option of the inputs was given: as --where, --a-where or --b-where.
enum class Side : std::uint8_t { kBoth, kA, kB };

using Values = std::span<const std::string>;

struct Option {
  std::string_view name;  // Without dashes, as in "max-dt".
  std::string_view
      form;  // Stands for the value in the help: "LENGTH", or choices such as "all|between|within".
  std::string_view help;  // With the unit and the default.
  Arity arity = Arity::kOne;
  std::function<void(Values, Side)> set;  // Throws UsageError.
  bool is_per_input = false;
  char letter = 0;           // The command's short form.
  std::string_view group{};  // Its heading in the help. Empty for a verb's own.
};

// The texts must be literals, and the variables that options fill must outlive set().
class Options {
 public:
  Options() { options_.reserve(64); }

  // For the options that follow.
  void set_group(std::string_view heading) { group_ = heading; }

  Option& add(Option option);

  Option& flag(std::string_view name, std::string_view help, bool& variable) {
    return add({name, "", help, Arity::kFlag, [&variable](Values, Side) { variable = true; }});
  }
  // `set` takes the text.
  template <class Set>
  Option& value(std::string_view name, std::string_view form, std::string_view help, Set set,
                Arity arity = Arity::kOne) {
    return add({name, form, help, arity, [set](Values values, Side) {
                  for (const std::string& text : values) set(text);
                }});
  }
  Option& text(std::string_view name, std::string_view form, std::string_view help, std::string& variable) {
    return value(name, form, help, [&variable](const std::string& given) { variable = given; });
  }
  // `parse` is one of the functions in quantities.h.
  template <class T, class Number>
  Option& number(std::string_view name, std::string_view form, std::string_view help, T& variable,
                 Number (*parse)(const std::string&)) {
    return value(name, form, help, [&variable, parse](const std::string& given) { variable = parse(given); });
  }
  // `words` are in the order of the enumeration's values.
  template <class Enum>
  Option& choice(std::string_view name, const char* words, std::string_view help, Enum& variable) {
    return value(name, words, help, [&variable, words](const std::string& given) {
      variable = Enum(parse_choice(given, words));
    });
  }

  std::span<const Option> all() const { return options_; }

  // By a name that may start with "a-" or "b-". Null if there is none.
  const Option* find(std::string_view name) const;

  // For a name that it does not know: such as ". Did you mean --max-dt?", or "".
  std::string suggestion_for(const std::string& name) const;

  // Throws UsageError, which names the option, for a bad value or one too many. Requires that find() knows
  // the name.
  void set(std::string_view name, Values values);

 private:
  std::vector<Option> options_;
  std::string_view group_;
  std::vector<std::string> given_;
};

// The name that is most like a mistyped one, or "" if none is close.
std::string_view closest_name(std::string_view typed, std::span<const std::string_view> names);

}  // namespace geoarc::verbs
