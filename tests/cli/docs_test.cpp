// Runs the manual's commands: the lines that start with "$ " in blocks marked `console`.
//
// A page's commands run in order, in a folder that has only the sample. Each line shown under a command must
// be one that it prints, in that order, and "..." stands for any text. `cat NAME` of a new file writes it.
#include <algorithm>
#include <filesystem>
#include <fstream>

#include "cli/cli.h"

namespace geoarc::test {
namespace {

namespace fs = std::filesystem;

struct Example {
  std::string command;
  std::vector<std::string> shown;
};

std::vector<Example> examples_in(const fs::path& page) {
  std::vector<Example> examples;
  std::ifstream file(page);
  bool is_in_block = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("```")) {
      is_in_block = line == "```console";
    } else if (is_in_block && (examples.empty() || line.starts_with("$ "))) {
      examples.push_back({line.substr(2), {}});
    } else if (is_in_block && examples.back().command.ends_with('\\')) {
      examples.back().command.append("\n").append(line);
    } else if (is_in_block) {
      examples.back().shown.push_back(line);
    }
  }
  return examples;
}

bool matches(std::string_view shown, std::string_view line) {
  const std::size_t dots = shown.find("...");
  if (dots == std::string_view::npos) return shown == line;
  if (!line.starts_with(shown.substr(0, dots))) return false;
  for (std::size_t rest = dots; rest <= line.size(); ++rest) {
    if (matches(shown.substr(dots + 3), line.substr(rest))) return true;
  }
  return false;
}

// Drops the text up to the end of the first line that matches, if there is one.
bool skip_past(std::string_view shown, std::string_view& text) {
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (matches(shown, text.substr(start, end - start))) {
      text.remove_prefix(std::min(end + 1, text.size()));
      return true;
    }
    start = end + 1;
  }
  return false;
}

std::vector<std::string> pages_with_examples() {
  std::vector<std::string> pages = {"README.md"};
  for (const fs::directory_entry& entry : fs::directory_iterator(GEOARC_SOURCE_DIR "/docs")) {
    if (entry.path().extension() == ".md" && !examples_in(entry.path()).empty())
      pages.push_back("docs/" + entry.path().filename().string());
  }
  std::ranges::sort(pages);
  return pages;
}

class Manual : public Cli, public testing::WithParamInterface<std::string> {
 protected:
  void check(const Example& example) const {
    const Outcome outcome = run(example.command);
    const bool shows_refusal = !example.shown.empty() && example.shown.front().starts_with("geoarc: ");
    EXPECT_EQ(outcome.status != 0, shows_refusal) << outcome.err;
    std::string_view out = outcome.out;
    std::string_view err = outcome.err;
    for (const std::string& line : example.shown) {
      EXPECT_TRUE(line == "..." || skip_past(line, out) || skip_past(line, err))
          << "It does not print\n"
          << line << "\nbut\n"
          << outcome.out.substr(0, 2000) << outcome.err;
    }
  }
};

TEST_P(Manual, ShowsWhatItsCommandsPrint) {
  fs::copy(GEOARC_SOURCE_DIR "/data", folder.path("data"));
  const std::vector<Example> examples = examples_in(fs::path(GEOARC_SOURCE_DIR) / GetParam());
  ASSERT_FALSE(examples.empty());
  for (const Example& example : examples) {
    SCOPED_TRACE(example.command);
    if (example.command.starts_with("cat ") && !fs::exists(folder.path(example.command.substr(4)))) {
      std::string text;
      for (const std::string& line : example.shown) text.append(line).append("\n");
      folder.write(example.command.substr(4), text);
    } else {
      check(example);
    }
  }
}

std::string name_of_page(const testing::TestParamInfo<std::string>& page) {
  std::string name = fs::path(page.param).stem().string();
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Pages, Manual, testing::ValuesIn(pages_with_examples()), name_of_page);

}  // namespace
}  // namespace geoarc::test
