#include "analysis/compare/report.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "analysis/compare/coverage.hpp"
#include "analysis/compare/report_data.hpp"
#include "analysis/hotspots/profile_diff_report.hpp"
#include "core/model/metrics.hpp"
#include "core/model/units.hpp"
#include "core/text/page.hpp"
#include "core/text/percent.hpp"
#include "core/text/short_names.hpp"

namespace warpwatch::compare {
namespace {

using text::Table;
using Rows = std::vector<const Row*>;

constexpr auto kRight = Table::Align::right;
constexpr std::size_t kMostWarningBytes = 4000;

/// Markdown shows this many rows that make a comparison incomplete, and folds the others.
constexpr std::size_t kMostGapsShown = 10;

/// Orders the rows by verdict, with suspects and then the largest changes first.
Rows ranked(const Comparison& comparison) {
  auto rows = comparison.shown();
  std::ranges::stable_sort(rows, {}, [](const Row* row) {
    // A rate that halves is as bad as a time that doubles.
    const double size =
        !row->change || *row->change <= -1 ? INFINITY : std::abs(std::log1p(*row->change));
    const bool by_size = row->verdict <= Verdict::inconclusive;
    return std::tuple(row->verdict, !row->broke, !row->suspect, by_size ? -size : 0);
  });
  return rows;
}

/// With semicolons, except after a whole sentence.
std::string join_notes(const std::vector<std::string>& notes) {
  std::string all;
  for (const auto& note : notes) all += (all.empty() ? "" : all.ends_with('.') ? " " : "; ") + note;
  return all;
}

/// Joins a row's ack, note and explanation.
std::string remark(const Row& row) {
  std::vector parts{row.acknowledged.empty() ? "" : "accepted: " + row.acknowledged, row.note,
                    row.why.summary()};
  if (!row.why.diagnosis.cause.empty()) std::swap(parts[1], parts[2]);  // A known cause leads.
  std::erase(parts, "");
  return text::shorten(join_notes(parts), 580);
}

/// Makes the cells of one comparison's rows.
class Cells {
 public:
  explicit Cells(const Comparison& comparison) {
    const auto rows = comparison.shown();
    for (const auto* row : rows) {
      one_suite_ &= row->id.suite == rows.front()->id.suite;
      only_times_ &= row->metric == "time";
      for (const auto& warning : row->warnings) ++warned_[warning.kind.word()];
    }
    // What holds for every row is said once, in the footnotes.
    std::erase_if(warned_, [&](const auto& kind) { return kind.second == rows.size(); });
    const auto id = [&](const Row& row) { return id_of(row); };
    cases_ = text::ShortNames::of(comparison.rows, id, kWidestCase);
    metrics_ = text::ShortNames::of(comparison.rows, &Row::metric, kWidestMetric);
  }

  [[nodiscard]] std::string label(const Row& row) const {
    return cases_(id_of(row)) + (only_times_ ? "" : ' ' + metrics_(row.metric));
  }

  [[nodiscard]] Table table(std::span<const Row* const> rows, bool with_remarks) const {
    Table table{{{"case"},
                 {"base", kRight},
                 {"head", kRight},
                 {"change", kRight},
                 {"95% interval", kRight},
                 {"verdict"},
                 {"notes"}}};
    for (const auto* row : rows) {
      const auto value = [&](const std::optional<double>& x) {
        return x ? text::shorten(format_value(*x, row->unit), 40) : "";
      };
      std::vector<std::string> notes;
      if (with_remarks && !remark(*row).empty()) notes.push_back(remark(*row));
      for (const auto& warning : row->warnings) {
        if (warned_.contains(warning.kind.word())) notes.push_back(warning.kind.word());
      }
      const auto& interval = row->interval;
      table.rows.push_back(
          {label(*row), value(row->base), value(row->head), text::signed_percent(row->change),
           interval
               ? text::signed_percent(interval->low) + " to " + text::signed_percent(interval->high)
               : "",
           name_of(row->verdict), text::shorten(join_notes(notes), 600)});
    }
    return table;
  }

 private:
  static constexpr std::size_t kWidestCase = 120;
  static constexpr std::size_t kWidestMetric = 40;

  [[nodiscard]] std::string id_of(const Row& row) const {
    return to_string(one_suite_ ? CaseId{"", row.id.name, row.id.params} : row.id);
  }

  text::ShortNames cases_{{}, kWidestCase};
  text::ShortNames metrics_{{}, kWidestMetric};
  bool one_suite_ = true;
  bool only_times_ = true;
  std::map<std::string, std::size_t> warned_;  ///< Rows, by the kind of warning.
};

std::string origin_text(const Origin& origin) {
  auto label = text::shorten(origin.label, 200);
  if (origin.commit.empty()) return label;
  const auto commit = fmt::format("{}{}", short_hash(origin.commit), origin.dirty ? ", dirty" : "");
  return label.empty() || origin.commit.starts_with(label) ? commit
                                                           : fmt::format("{} ({})", label, commit);
}

std::string sides_text(const Comparison& comparison) {
  const auto& machine = comparison.head.machine;
  const bool shared = !machine.empty() && machine == comparison.base.machine;
  return fmt::format("base {}, head {}{}", origin_text(comparison.base),
                     origin_text(comparison.head),
                     shared ? ", on " + text::shorten(machine, 200) : "");
}

/// Gives the first distinct warnings, and a count of the rest.
std::vector<std::string> warning_lines(const std::vector<Warning>& warnings) {
  std::vector<std::string> lines;
  std::set<std::string> seen;
  std::size_t bytes = 0;
  for (const auto& warning : warnings) {
    auto line = text::shorten(warning.line(), 400);
    if (!seen.insert(line).second || bytes > kMostWarningBytes) continue;
    bytes += text::markdown_text(line).size();
    lines.push_back(std::move(line));
  }
  if (seen.size() > lines.size()) {
    lines.push_back(
        fmt::format("{} more warnings are in --format json.", seen.size() - lines.size()));
  }
  return lines;
}

std::vector<std::string> shortfall_details(const Comparison& comparison) {
  std::vector<std::string> details;
  for (auto& shortfall : shortfalls(comparison)) {
    if (!shortfall.detail.empty()) details.push_back(std::move(shortfall.detail));
  }
  return details;
}

/// "4", or "4 to 16".
template <class Number>
std::string span_text(const std::set<Number>& numbers) {
  if (numbers.size() == 1) return fmt::format("{:g}", 1.0 * *numbers.begin());
  return fmt::format("{:g} to {:g}", 1.0 * *numbers.begin(), 1.0 * *numbers.rbegin());
}

/// What the rows of one basis were judged with.
struct Grounds {
  std::set<int> launches;
  std::set<double> percents;
  std::set<double> host_percents;

  [[nodiscard]] std::string thresholds() const {
    std::vector<std::string> parts;
    if (!percents.empty()) parts.push_back(span_text(percents) + "%");
    if (!host_percents.empty()) parts.push_back(span_text(host_percents) + "% for host_time");
    return fmt::to_string(fmt::join(parts, ", and "));
  }
};

/// Says what the verdicts rest on, and gives the cases' own warnings.
std::vector<std::string> footnotes(const Comparison& comparison) {
  std::map<Basis, Grounds> bases;
  std::vector<Warning> warnings;
  bool bounded = false;
  for (const auto& row : comparison.rows) {
    if (row.quiet) continue;
    auto& seen = bases[row.basis];
    seen.launches.insert(row.launches);
    (row.metric == kHostTime ? seen.host_percents : seen.percents).insert(100 * row.threshold);
    warnings.insert(warnings.end(), row.warnings.begin(), row.warnings.end());
    bounded |= row.verdict == Verdict::inconclusive && row.interval;
  }
  std::vector<std::string> notes;
  for (const auto& [basis, seen] : bases) {
    const auto launches = span_text(seen.launches);
    const auto threshold = seen.thresholds();
    if (basis == Basis::paired) {
      notes.push_back(fmt::format("Measured in turns, in {} pairs of launches; threshold {}.",
                                  launches, threshold));
    } else if (basis == Basis::work) {
      notes.push_back(fmt::format(
          "Unchanged by their work: {} with the same kernels, arguments and inputs on both sides, "
          "whose times agreed within {}; pairs of launches: {}.",
          counted(std::ranges::count(comparison.shown(), Basis::work, &Row::basis), "case"),
          threshold, launches));
    } else if (basis == Basis::unpaired) {
      notes.push_back(
          fmt::format("Not measured in turns, so the intervals allow for drift of about {:g}% "
                      "between the runs; threshold {}.",
                      100 * kDrift, threshold));
    } else if (basis == Basis::history) {
      notes.push_back(
          fmt::format("Judged by each case's own noise from run to run; threshold {}.", threshold));
    } else if (basis == Basis::threshold) {
      notes.push_back(fmt::format(
          "With one launch or one number on a side nothing is known about noise, so such a verdict "
          "rests on a threshold of {} alone.",
          threshold));
    }
  }
  if (bounded)
    notes.emplace_back("An inconclusive case rules out only the changes outside its interval.");
  for (auto& line : warning_lines(warnings)) notes.push_back(std::move(line));
  return notes;
}

/// Gives each remark once, with the first of the cases that it is about.
std::string remark_lines(const Cells& cells, const Rows& rows) {
  std::vector<std::string> lines;
  std::map<std::string, std::size_t> places;
  std::map<std::size_t, std::vector<std::string>> others;
  for (const auto* row : rows) {
    const auto text = remark(*row);
    if (text.empty()) continue;
    const auto& interval = row->interval;
    if (is_change(row->verdict)) {
      lines.push_back(fmt::format(
          "{}{}{}: {}", cells.label(*row),
          row->change ? ' ' + text::signed_percent(row->change) : "",
          interval ? fmt::format(" ({:.1f} to {:.1f})", 100 * interval->low, 100 * interval->high)
                   : "",
          text));
    } else if (const auto [place, fresh] =
                   places.try_emplace(name_of(row->verdict) + text, lines.size());
               fresh) {
      lines.push_back(fmt::format("{} {}, {}", cells.label(*row), name_of(row->verdict), text));
    } else {
      others[place->second].push_back(cells.label(*row));
    }
  }
  for (const auto& [i, more] : others) lines[i] += fmt::format(" (and {} more)", more.size());
  text::Page page(Format::table);
  page.list(lines);
  return page.text();
}

/// Renders the differences between profiles, for as many of the rows as fit in `room`, which it
/// uses up.
std::string profile_sections(const Cells& cells, const Rows& rows, Format format,
                             std::size_t& room) {
  std::map<std::string, std::size_t> cases;  // A kernel's other shapes would only repeat the first.
  for (const auto* row : rows) {
    if (row->profile) ++cases[hotspots::subject_of(*row->profile)];
  }
  std::string text;
  for (const auto* row : rows) {
    const auto alike = row->profile ? std::exchange(cases[subject_of(*row->profile)], 0) : 0;
    if (alike == 0) continue;
    const auto others = alike > 1 ? fmt::format(" (and {} alike)", alike - 1) : "";
    const auto section =
        hotspots::render("Profile of " + cells.label(*row) + others, *row->profile, format) + '\n';
    if (section.size() > room) break;
    room -= section.size();
    text += section;
  }
  return text;
}

std::string render_terminal(const Comparison& comparison) {
  const Cells cells(comparison);
  const auto rows = ranked(comparison);
  std::string text;
  for (const auto& line : warning_lines(comparison.warnings)) {
    text += fmt::format("warning: {}\n", text::terminal_text(line));
  }
  auto table = cells.table(rows, false);
  table.drop_empty_columns();
  text += fmt::format("{}\n\n{}\n", text::terminal_text(sides_text(comparison)), table.terminal());
  if (const auto remarks = remark_lines(cells, rows); !remarks.empty()) text += remarks + '\n';
  auto room = text.max_size();
  text += profile_sections(cells, rows, Format::table, room);
  for (const auto& note : footnotes(comparison)) text += text::terminal_text(note) + '\n';
  for (const auto& detail : shortfall_details(comparison)) {
    text += text::terminal_text(detail) + '\n';
  }
  return text + text::terminal_text(headline(comparison)) + '\n';
}

/// Renders a table of as many of the rows as fit in `room`, which it uses up. The rest join
/// `left_out`.
std::string fitted_table(const Cells& cells, const Rows& rows, std::size_t& room, Rows& left_out) {
  const auto header = cells.table({}, true).markdown().size();
  std::size_t fitting = 0;
  for (; fitting < rows.size() && left_out.empty(); ++fitting) {
    const auto size = cells.table({&rows[fitting], 1}, true).markdown().size() - header;
    if (size > room) break;
    room -= size;
  }
  left_out.insert(left_out.end(), rows.begin() + static_cast<std::ptrdiff_t>(fitting), rows.end());
  if (fitting == 0) return "";
  auto table = cells.table(std::span(rows).first(fitting), true);
  table.drop_empty_columns();
  return table.markdown();
}

}  // namespace

std::string render_markdown(const Comparison& comparison, std::size_t most_bytes) {
  constexpr std::size_t kFrameBytes = 1500;  // Tables' headers, folds, and the count of the rest.
  auto text = fmt::format("### {}\n\n", text::markdown_text(headline(comparison)));
  for (const auto& detail : shortfall_details(comparison)) {
    text += fmt::format("> {}\n\n", text::markdown_text(detail));
  }
  for (const auto& line : warning_lines(comparison.warnings)) {
    text += fmt::format("> **Warning** {}\n\n", text::markdown_text(line));
  }
  text += text::markdown_text(sides_text(comparison)) + "\n\n";
  std::string ending;
  for (const auto& note : footnotes(comparison))
    ending += fmt::format("- {}\n", text::markdown_text(note));

  std::array<Rows, 3> groups;  // Shown; then two folds.
  std::size_t gaps = 0;
  for (const auto* row : ranked(comparison)) {
    const bool shown = row->verdict <= Verdict::improved || row->suspect ||
                       (row->gap != Gap::none && ++gaps <= kMostGapsShown);
    groups.at(shown ? 0 : row->verdict == Verdict::inconclusive ? 1 : 2).push_back(row);
  }
  const Cells cells(comparison);
  auto room = most_bytes - std::min(most_bytes, text.size() + ending.size() + kFrameBytes);
  Rows left_out;
  for (const auto& rows : groups) {
    const auto table = fitted_table(cells, rows, room, left_out);
    if (table.empty()) continue;
    text += &rows == groups.data()
                ? table + '\n' + profile_sections(cells, rows, Format::markdown, room)
                : fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n\n",
                              verdict_counts(rows), table);
  }
  if (!left_out.empty()) {
    text += fmt::format("{} rows were left out to fit: {}.\n\n", left_out.size(),
                        verdict_counts(left_out));
  }
  return text + ending;
}

std::string render(const Comparison& comparison, Format format) {
  if (format == Format::json) return render_json(comparison);
  if (format == Format::csv) return render_csv(comparison);
  return format == Format::markdown ? render_markdown(comparison) : render_terminal(comparison);
}

std::string render_sensitivity(const Comparison& comparison, Format format) {
  if (format == Format::json || format == Format::csv) return render(comparison, format);
  const Cells cells(comparison);
  Table table{{{"case"}, {"value", kRight}, {"pairs", kRight}, {"detects", kRight}, {"verdict"}}};
  std::vector<double> sizes;
  for (const auto& row : comparison.rows) {
    if (row.quiet) continue;
    if (row.detectable) sizes.push_back(*row.detectable);
    table.rows.push_back({cells.label(row), row.base ? format_value(*row.base, row.unit) : "",
                          row.detectable ? fmt::to_string(row.launches) : "",
                          row.detectable ? fmt::format("{:.2f}%", 100 * *row.detectable) : "",
                          name_of(row.verdict)});
  }
  if (sizes.empty()) return render(comparison, format);
  std::ranges::sort(sizes);
  return fmt::format(
      "{}\nNine times in ten, this machine tells a change of {:.2f}% from none in half of these "
      "cases, and one of {:.2f}% in all of them.\nBoth sides are the same program, so any change "
      "found is false. {}\n",
      format == Format::markdown ? table.markdown() : table.terminal(),
      100 * sizes[(sizes.size() - 1) / 2], 100 * sizes.back(), headline(comparison));
}

}  // namespace warpwatch::compare
