#include <algorithm>
#include <cctype>
#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "comm/node.hpp"
#include "kernels/kernels.hpp"
#include "report/sections.hpp"
#include "store/manifest.hpp"
#include "sweep/board.hpp"
#include "train/run_folder.hpp"

namespace locusfit {
namespace {

/// One word of a shell command, whatever the path holds.
std::string shell_word(const fs::path& path) {
  std::string text = fs::absolute(path).lexically_normal();
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("/._-").find(letter) != std::string::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + '\'';
}

/// The sweep's grid as a config: each key with all the values that its trials have.
Values grid_values(const Board& board) {
  std::map<std::string, std::set<std::string>> seen;
  for (const Trial& trial : board.trials()) {
    for (const auto& [key, value] : trial.values) seen[key].insert(value);
  }
  Values values;
  for (const auto& [key, all] : seen) values[key] = fmt::format("{}", fmt::join(all, ", "));
  SweepRules rules = board.rules();
  for (const ConfigKey& key : sweep_keys(rules)) values[key.name] = key.get();
  return values;
}

Html config_text(const Values& values) {
  std::string text;
  std::string section;
  for (const auto& [key, value] : values) {
    const std::size_t dot = key.find('.');
    if (key.substr(0, dot) != section) {
      section = key.substr(0, dot);
      text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", section);
    }
    text += fmt::format("{} = {}\n", key.substr(dot + 1), value);
  }
  return html("<pre class=\"config\">{}</pre>\n", text);
}

Html command(const char* name, const RunIdentity& identity, const std::string& output) {
  return html("<pre>locusfit {} -c {}.ini --data {} -o {}</pre>\n", name, output,
              shell_word(identity.data_folder), output);
}

std::string training_program(const fs::path& run) {
  std::string version;
  read_json(run / "run.json", "restore it from a copy",
            [&](const Json& json) { version = json.value("program", "not recorded"); });
  return version;
}

void add_run(Page& page, const fs::path& run, const RunIdentity& identity) {
  const auto lies_within = [&](const fs::path& member) {
    return member.parent_path().parent_path() == run;
  };
  if (std::ranges::all_of(identity.members, lies_within)) {
    page.add(html("<p>Save these settings as again.ini, and run:</p>{}{}",
                  command("train", identity, "again"), config_text(identity.settings)));
    return;
  }
  std::vector<std::string> names;
  for (const fs::path& member : identity.members) {
    const std::string& name = names.emplace_back(fmt::format("member{}", names.size() + 1));
    Html recipe = "Its folder is gone.";
    if (fs::exists(member)) {
      const RunIdentity own = RunFolder(member).identity();
      recipe = html("{}{}", command("train", own, name), config_text(own.settings));
    }
    page.add(html("<details><summary>{}.ini, from {}</summary>{}</details>\n", name,
                  member.string(), recipe));
  }
  page.add(
      html("<pre>locusfit ensemble {} -o again</pre>\n", fmt::format("{}", fmt::join(names, " "))));
}

}  // namespace

void add_repeating(Page& page, const fs::path& run, const Board* sweep,
                   const std::vector<Omission>& omissions) {
  const RunIdentity identity = RunFolder(run).identity();
  page.begin_section("Repeating it");
  add_run(page, run, identity);
  if (sweep != nullptr) {
    page.add(html("<details><summary>The whole sweep, as grid.ini</summary>{}{}</details>\n",
                  command("sweep", identity, "grid"), config_text(grid_values(*sweep))));
  }
  page.add(table({"Version", ""},
                 {{"locusfit that trained the model", training_program(run)},
                  {"locusfit that wrote this page", LOCUSFIT_VERSION},
                  {"Its compiler", __VERSION__},
                  {"Its vector kernels", kernels::default_set().name},
                  {"Its MPI", mpi_version()},
                  {"Its formats of data sets and runs",
                   fmt::format("{} and {}", dataset_format_version, run_format_version)},
                  {"Hash of the training data", identity.data_id}}));
  page.add_note("Another CPU, or another number of threads or ranks, rounds differently.");
  for (const auto& [what, words] : omissions) {
    page.add_note(
        html("To add {} to this page: <code>locusfit {} {}</code>", what, words, shell_word(run)));
  }
}

}  // namespace locusfit
