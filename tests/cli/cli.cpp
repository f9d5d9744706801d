#include "cli/cli.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <stdexcept>

namespace geoarc::test {

Csv::Csv(const std::string& text) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      if (!quoted && i > 0 && text[i - 1] == '"') cells.back() += c;
      quoted = !quoted;
    } else if (quoted || (c != ',' && c != '\n')) {
      cells.back() += c;
    } else if (c == ',') {
      cells.emplace_back();
    } else {
      (header.empty() ? header : rows.emplace_back()) = cells;
      cells.assign(1, "");
    }
  }
}

std::vector<std::string> Csv::texts(const std::string& column) const {
  const auto found = std::ranges::find(header, column);
  if (found == header.end()) throw std::runtime_error("there is no column " + column);
  std::vector<std::string> cells(rows.size());
  std::ranges::transform(rows, cells.begin(),
                         [&](const auto& row) { return row.at(found - header.begin()); });
  return cells;
}

std::vector<double> Csv::numbers(const std::string& column) const {
  std::vector<double> values(rows.size());
  std::ranges::transform(texts(column), values.begin(),
                         [](const std::string& cell) { return cell.empty() ? NAN : std::stod(cell); });
  return values;
}

Csv Cli::table(const std::string& command) const {
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.err;
  return Csv(outcome.out);
}

pid_t Cli::start(const std::string& command) const {
  std::string script = "PATH='" GEOARC_BIN_DIR "':$PATH; cd '" + folder.path() +
                       "' || exit; exec </dev/null >'" + streams_.path("out") + "' 2>'" +
                       streams_.path("err") + "'; " + command;
  std::string shell = "/bin/sh";
  std::string option = "-c";
  const std::array<char*, 4> arguments = {shell.data(), option.data(), script.data(), nullptr};
  // A test runner in the background ignores Ctrl-C, and its children would too.
  std::signal(SIGINT, SIG_DFL);
  pid_t process = 0;
  if (posix_spawn(&process, shell.c_str(), nullptr, nullptr, arguments.data(), environ) != 0) {
    throw std::runtime_error("cannot start " + shell);
  }
  return process;
}

Outcome Cli::wait_for(pid_t process) const {
  int status = 0;
  rusage usage{};
  wait4(process, &status, 0, &usage);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
          .out = streams_.read("out"),
          .err = streams_.read("err"),
          .peak_kb = usage.ru_maxrss};
}

void Cli::write_wkt(const std::string& name, const std::vector<std::string>& geometries) const {
  std::string text = "WKT\n";
  for (const std::string& geometry : geometries) text.append("\"").append(geometry).append("\"\n");
  folder.write(name, text);
}

}  // namespace geoarc::test
