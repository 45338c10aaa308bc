#include "conductor/run_command.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "conductor/catalog.hpp"
#include "model/run_json.hpp"
#include "os/files.hpp"
#include "report/ranking_report.hpp"
#include "report/run_report.hpp"

namespace warpwatch::conductor {
namespace {

std::string case_list(const std::vector<CaseId>& cases, Format format) {
  report::Table table{{{"case"}}};
  std::string text;
  for (const auto& id : cases) {
    table.rows.push_back({to_string(id)});
    text += (format == Format::json ? dump(id) : report::terminal_text(to_string(id))) + '\n';
  }
  return format == Format::csv ? table.csv() : format == Format::markdown ? table.markdown() : text;
}

}  // namespace

bool take_all(std::initializer_list<std::function<void()>> steps) {
  bool all = true;
  for (const auto& step : steps) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "warpwatch: {}\n", error.what());
      all = false;
    }
  }
  return all;
}

void RunCommand::add_to(CommandLine& command) {
  settings.add_to(command);
  command.integer("--launches", launches, 1, "Exactly this many processes for each case");
  command.flag("--list", list, "Print the selected cases, and measure nothing");
  command.flag("--kernels", kernels, "Also print each case's kernels, under the table");
  command.choice<Format>("--format", format, "How to print the results");
  command.text("-o,--out", "FILE", out, "Also write the run to this file, as JSON");
  command.flag("--stream", settings.stream,
               "In a sweep, print each row to stderr as it is measured");
  command.text("--dispatch", "FILE", dispatch,
               "Also write each sweep's winner to this file, as JSON");
}

Exit RunCommand::execute(const MakeSuites& make_suites, const Keep& keep) const {
  if (!out.empty()) os::require_writable(out);
  if (!dispatch.empty()) os::require_writable(dispatch);
  const auto place = [](const std::string& path) {
    return weakly_canonical(std::filesystem::absolute(path));
  };
  if (!out.empty() && !dispatch.empty() && place(out) == place(dispatch)) {
    throw Error("--out and --dispatch both name {}", out);
  }
  os::catch_interrupts();
  Measured measured;
  {
    Session session(settings);
    const auto suites = make_suites(session);
    if (list) {
      const auto cases = list_cases(session, suites);
      require_impls(settings, cases);
      os::print(case_list(cases, format));
      return Exit::ok;
    }
    measured = measure(session, suites, launches);
  }
  const std::span runs(&measured.run, 1);
  if (measured.run.count(Status::ok) == 0) {
    if (!measured.run.results.empty())
      std::fputs(report::render(runs, Format::table).c_str(), stderr);
    fmt::print(stderr, "warpwatch: no case was measured\n");
    return measured.exit();
  }
  const bool kept = take_all({
      [&] {
        if (keep) keep(measured);
      },
      [&] {
        if (!out.empty()) os::write_file(out, report::render(runs, Format::json));
      },
      [&] {
        if (dispatch.empty()) return;
        if (measured.interrupted)
          throw Error("{} is not written: the sweep was cut short", dispatch);
        // Another shard may have all the sweeps.
        if (!settings.shard && std::ranges::none_of(measured.run.results, [](const Result& result) {
              return result.placing.has_value();
            })) {
          throw Error("--dispatch: no benchmark with a catalog was measured");
        }
        os::write_file(dispatch, report::dispatch_table(measured.run));
      },
      [&] {
        os::print(report::render(runs, format));
        if (kernels && format == Format::table) os::print('\n' + report::render_kernels(runs[0]));
      },
  });
  // The table has these under it; other formats leave the reader of the log with nothing.
  if (format == Format::json || format == Format::csv) {
    for (const auto& note : report::notes(runs[0])) {
      fmt::print(stderr, "warpwatch: {}\n", report::terminal_text(note));
    }
  }
  return kept || measured.interrupted ? measured.exit() : Exit::some_failed;
}

}  // namespace warpwatch::conductor
