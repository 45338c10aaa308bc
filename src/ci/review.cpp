#include "ci/review.hpp"

#include "ci/acks.hpp"
#include "ci/failure.hpp"
#include "ci/handover.hpp"
#include "compare/report.hpp"
#include "conductor/run_command.hpp"
#include "github/api.hpp"
#include "github/event.hpp"
#include "history/acks.hpp"
#include "os/files.hpp"
#include "revisions/project.hpp"
#include "shards/merge.hpp"

namespace warpwatch::ci {
namespace {

/// What there is to say.
struct Word {
  Exit exit = Exit::ok;
  std::string headline;
  std::string markdown;
};

/// A plain first word of the reason may be meant as a case's name, so then it is taken as one.
std::string glob_to_accept(const Review& review, const compare::Comparison& comparison) {
  if (!review.accept_glob.empty()) return review.accept_glob;
  const auto word = review.accept_reason.substr(0, review.accept_reason.find_first_of(" :,"));
  const auto named = [&](const compare::Row& row) { return matches(word, row.id); };
  return std::ranges::any_of(comparison.rows, named) ? word : "*";
}

void acknowledge(compare::Comparison& comparison, const Run& base, const Run& head,
                 const Review& review, const Clone& clone) {
  DataBranch data(clone);
  const std::optional git = clone.git();
  auto known = known_acks(data, review.pull_request, review.head);
  if (!review.accept_reason.empty()) {
    auto open = comparison;
    history::apply_acks(open, base, head, known, git);
    const auto glob = glob_to_accept(review, comparison);
    std::erase_if(open.rows, [&](const compare::Row& row) { return !matches(glob, row.id); });
    auto acks = history::acks_for(open, base, head, known, git, review.accept_reason);
    if (acks.empty()) {
      comparison.warnings.push_back({"no-ack", "no open regression matches " + glob + '.'});
    } else {
      save_acks(data, review.pull_request, std::move(acks));
      known = known_acks(data, review.pull_request, review.head);
    }
  }
  history::apply_acks(comparison, base, head, known, git);
}

/// Takes from git, not from the file, all that decides which acks apply and what is shown.
Run side_at(const std::string& commit, std::vector<Run> parts, const Clone& clone) {
  auto run = shards::merge(std::move(parts));
  run.date = clone.git().commit(commit).date;
  run.dirty = false;
  return run;
}

void require_base(const Run& run, const Review& review, const Clone& clone) {
  if (run.commit == review.base) return;
  // A branch that a question named may have moved on since.
  if (!review.question.empty() && clone.git().resolve(run.commit) == run.commit &&
      clone.git().merge_base(run.commit, review.base) == run.commit) {
    return;
  }
  throw Error("the results' base is {:.10}, not {:.10}", run.commit, review.base);
}

Word judge(const Review& review, const Context& context) {
  auto [sides, gaps] = receive(context.options.results, 2, review.head);
  for (const auto& shard : sides[0]) require_base(shard, review, context.clone);
  const auto base_commit = sides[0][0].commit;
  const auto base = side_at(base_commit, std::move(sides[0]), context.clone);
  const auto head = side_at(review.head, std::move(sides[1]), context.clone);

  auto comparison = compare::compare(base, head, {revisions::plan_of(review.rules).thresholds});
  comparison.base.label = review.base_label;
  comparison.warnings.insert(comparison.warnings.begin(), gaps.begin(), gaps.end());
  const bool may_accept = review.pull_request != 0 && comparison.count(Verdict::regressed) > 0;
  try {
    if (may_accept) acknowledge(comparison, base, head, review, context.clone);
  } catch (const Error& error) {
    comparison.warnings.push_back({"no-ack", error.what()});  // It fails as it would with none.
  }
  os::print(compare::render(comparison, context.options.format));
  const auto exit = comparison.exit();
  Word word{exit == Exit::ok && !gaps.empty() ? Exit::some_failed : exit,
            compare::headline(comparison), compare::render_markdown(comparison)};
  if (!review.glob.empty()) {
    word.markdown += fmt::format("- Only the cases that match {}.\n",
                                 report::markdown_text(report::shorten(review.glob, 100)));
  }
  if (may_accept && review.question.empty() &&
      comparison.count(Verdict::regressed) > comparison.acknowledged()) {
    word.markdown +=
        fmt::format("- To accept this, comment `/benchmark ack {} [GLOB] REASON`.\n", review.head);
  }
  return word;
}

std::string key_of(const std::string& question, const Options& options) {
  return question.empty() ? options.name : fmt::format("{}, answer {}", options.name, question);
}

/// The summary has the result, so a token that may only read is no reason to fail.
void if_allowed(const char* permission, const std::function<void()>& write) {
  try {
    write();
  } catch (const github::Refusal& refusal) {
    if (refusal.status != 403) throw;
    report::Progress().say(
        fmt::format("{}. The token may be read-only; it needs `{}`", refusal.what(), permission));
  }
}

/// False if some of it could not be said.
bool tell(const Word& word, const Review& review, const Context& context) {
  const auto& github = context.github;
  const auto comment = [&] {
    const auto page = github->run_page();
    const auto link = fmt::format("\n[{}]({})\n", context.options.name, page);
    github->keep_comment(review.pull_request, key_of(review.question, context.options),
                         word.markdown + (page.empty() ? "" : link),
                         review.question.empty() ? review.head : "", review.needless.empty());
  };
  const auto status = [&] {
    using github::State;
    const auto state = word.exit == Exit::ok           ? State::success
                       : word.exit == Exit::regression ? State::failure
                                                       : State::error;
    github->set_status(review.head, {context.options.name, state, word.headline});
  };
  const bool on_github = github && review.pull_request != 0;
  return conductor::take_all({
      [&] { github::add_to_summary(word.markdown); },
      [&] {
        if (on_github) if_allowed("pull-requests: write", comment);
      },
      [&] {
        if (on_github && review.question.empty()) if_allowed("statuses: write", status);
      },
  });
}

Word failure_of(const Review& review, const std::exception& error) {
  fmt::print(stderr, "warpwatch: {}\n", error.what());
  const auto headline = fmt::format("Nothing compared: {:.10} could not be measured", review.head);
  return {Exit::unusable, headline, failure_markdown(headline, error.what())};
}

}  // namespace

Exit post_review(const Review& review, const Context& context) {
  Word word;
  if (!review.needless.empty()) {
    report::Progress().say(review.needless);
    word = {
        Exit::ok, review.needless,
        fmt::format("### {}\n\nNothing was measured for {:.10}.\n", review.needless, review.head)};
  } else {
    try {
      word = judge(review, context);
    } catch (const OtherCommit& error) {
      if (!review.pinned) {
        report::Progress().say(fmt::format("left out a late result: {}", error.what()));
        return Exit::ok;
      }
      word = failure_of(review, error);
    } catch (const os::Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      word = failure_of(review, error);
    }
  }
  return tell(word, review, context) || word.exit != Exit::ok ? word.exit : Exit::some_failed;
}

Exit post_reply(const Reply& reply, const Context& context) {
  report::Progress().say(reply.text);
  const auto text = fmt::format("Nothing was measured: {}.\n",
                                report::markdown_text(report::shorten(reply.text, 500)));
  github::add_to_summary(text);
  context.github->keep_comment(reply.pull_request, key_of(reply.question, context.options), text,
                               "", true);
  return Exit::unusable;
}

}  // namespace warpwatch::ci
