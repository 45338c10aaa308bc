#include "project/ci/job.hpp"

#include "core/git/ci_checkout.hpp"
#include "core/model/strings.hpp"
#include "core/os/wait.hpp"
#include "project/ci/request.hpp"

namespace warpwatch::ci {
namespace {

using forge::Event;

constexpr std::string_view kHeads = "refs/heads/";
constexpr std::string_view kTags = "refs/tags/";

/// Gives a message if a `watch` path matches no file of either commit. Such a path would let every
/// change to the files that were meant pass unmeasured.
std::string check_watch_paths(const Review& review, const Clone& clone) {
  // Head's paths count, so that a pull request can correct one, and cannot bring in a wrong one.
  config::Config rules;
  try {
    rules = clone.config_at(review.head).value_or(rules);
  } catch (const Error&) {
    return "";  // Head's build reports that.
  }
  const auto nothing = clone.git().run({"hash-object", "-t", "tree", "/dev/null"});
  for (const auto& suite : rules.suites) {
    for (const auto& path : suite.watch) {
      if (clone.differ(nothing, review.head, {path}) ||
          clone.differ(nothing, review.base, {path})) {
        continue;
      }
      return fmt::format(R"(Nothing compared: the watch path "{}" of the suite {} matches no file)",
                         path, suite.name);
    }
  }
  return "";
}

/// Gives the review its base, and the suites that the change may reach.
Job against_branch(Review review, const std::string& branch, bool all_suites,
                   const Context& context) {
  const auto& clone = context.clone;
  const auto tip = clone.resolve(branch);
  if (!tip) throw Error("the base {} is no branch of origin, and no revision here", branch);
  const auto fork = clone.git().merge_base(*tip, review.head);
  if (!fork) throw Error("{} shares no commit with {}", short_hash(review.head), branch);
  if (fork == review.head) {
    return Idle{fmt::format("{} has {} already", branch, short_hash(review.head))};
  }
  review.base = *fork;
  review.base_label = branch;
  review.rules = clone.config_at(*tip).value_or(config::Config{});

  const auto before = clone.config_at(review.base);
  const auto suites = before.value_or(config::Config{}).select({}, context.options.purpose());
  if (!before) {
    review.skip_reason = fmt::format("The base has no {} yet", config::kFileName);
  } else if (suites.empty() && !before->suites.empty()) {
    review.skip_reason = "The base has no suite to measure yet";
  } else if (!all_suites && !clone.differ(review.base, review.head, {config::kFileName})) {
    for (const auto& suite : suites) {
      const auto watched = suite.watch.empty() ? std::vector<std::string>{":/"} : suite.watch;
      if (clone.differ(review.base, review.head, watched)) review.suites.push_back(suite.name);
    }
    if (review.suites.empty()) review.skip_reason = "No watched file changed";
  }
  if (auto fault = before && !all_suites ? check_watch_paths(review, clone) : ""; !fault.empty()) {
    review.skip_reason = std::move(fault);
    review.skip_exit = Exit::unusable;
  }
  return review;
}

std::string target_of(const forge::PullRequest& pull, const Context& context) {
  return context.options.base.empty() ? pull.base_branch : context.options.base;
}

/// The commit's own text names its parents even where a shallow clone hides them.
bool is_merge_of(const std::string& commit, const std::string& head, const Clone& clone) {
  const auto lines = split(clone.git().try_run({"cat-file", "commit", commit}).value_or(""), '\n');
  return lines.size() > 2 && lines[2] == "parent " + head;  // After the tree and the first parent.
}

void fetch_for(const forge::PullRequest& pull, const Context& context) {
  // --base may name any revision.
  if (!context.options.base.empty()) return context.clone.fetch(pull.head);
  context.clone.fetch_since_fork(pull.head, pull.base_branch);
}

/// `commit` was pushed to the pull request. If `vetted`, someone with write access copied it.
Job for_push_to(int number, const std::string& commit, bool vetted, const Context& context) {
  const auto pull = context.forge.pull_request(number);
  if (!pull.open) return Idle{fmt::format("pull request {} is closed", number)};
  if (pull.from_fork && !vetted) {
    return Idle{
        fmt::format("a fork's code waits for a maintainer to comment /benchmark {}", commit)};
  }
  fetch_for(pull, context);
  // Many CI systems check out GitHub's trial merge.
  if (commit != pull.head && !is_merge_of(commit, pull.head, context.clone)) {
    return Idle{
        fmt::format("{} is no longer the head of pull request {}", short_hash(commit), number)};
  }
  return against_branch({number, pull.head}, target_of(pull, context), false, context);
}

void set_other_base(Review& review, const std::string& against, const Clone& clone) {
  clone.fetch();
  auto name = against;
  if (against == "release") {
    const auto tag = clone.git().try_run(
        {"describe", "--tags", "--abbrev=0", clone.resolve(review.base_label).value()});
    if (!tag) throw BadRequest("{} has no tag to take for a release", review.base_label);
    name = *tag;
  }
  const auto base = clone.resolve(name);
  if (!base) throw BadRequest("{} is no branch, tag or commit of this repository", name);
  if (base == review.head) throw BadRequest("{} is the head of this pull request", name);
  review.base = *base;
  review.base_label = name;
  review.skip_reason.clear();
}

Job for_request(int number, const Request& request, const std::string& id, const Context& context) {
  const auto pull = context.forge.pull_request(number);
  if (!pull.open) throw BadRequest("this pull request is closed");
  // The fork's owner could push another commit that begins with the same few digits.
  if (pull.from_fork ? lowercase(request.commit) != pull.head
                     : !pull.head.starts_with(lowercase(request.commit))) {
    throw BadRequest("the head is {}{}", pull.head,
                     pull.from_fork ? ". It comes from a fork: review it, and then give that whole "
                                      "hash after /benchmark or /benchmark ack"
                                    : ", not " + request.commit);
  }
  fetch_for(pull, context);
  auto job = against_branch({number, pull.head}, target_of(pull, context), true, context);
  auto* review = std::get_if<Review>(&job);
  if (review == nullptr) return job;
  review->requested = true;
  review->from_fork = pull.from_fork;
  review->pinned = !request.commit.empty();
  review->accept_reason = request.reason;
  (request.reason.empty() ? review->glob : review->accept_glob) = request.glob;
  if (!request.against.empty()) set_other_base(*review, request.against, context.clone);
  if (!review->glob.empty() || !request.against.empty()) review->question = id;
  return job;
}

Job for_comment(const Event& event, const Context& context) {
  if (!is_request(event.comment)) return Idle{"the comment is no /benchmark command"};
  if (!context.forge.may_write(event.author)) {
    return Idle{event.author + " has no write access"};
  }
  try {
    auto request = parse_request(event.comment);
    if (!request.reason.empty()) request.reason += fmt::format(" ({})", event.author);
    return for_request(event.pull_request, request, event.id, context);
  } catch (const BadRequest& error) {
    return Reply{event.pull_request, event.id, error.what()};
  }
}

Job for_ref(const Event& event, const std::string& glob, const Context& context) {
  const auto& clone = context.clone;
  event.ref.starts_with(kTags) ? clone.fetch(event.commit) : clone.fetch_commit(event.commit);
  const auto commit = clone.git().commit(event.commit).hash;  // A tag's event may name the tag.
  const auto rules = clone.config_at(commit);
  if (!rules) return Idle{fmt::format("{} has no {}", short_hash(commit), config::kFileName)};
  auto branches = rules->record;
  if (branches.empty()) branches = {rules->branch.empty() ? event.default_branch : rules->branch};
  for (const auto& branch : branches) {
    const auto tip = clone.resolve(branch);
    if (event.ref == std::string(kHeads) + branch ||
        (event.ref.starts_with(kTags) && tip && clone.git().merge_base(*tip, commit) == commit)) {
      if (clone.git().shallow()) clone.fetch_history({branch});
      return Record{commit, branch, glob, branch == branches.front(), *rules};
    }
  }
  return Idle{fmt::format("{} is not on {}; see `record` in {}", event.ref,
                          fmt::join(branches, " or "), config::kFileName)};
}

/// GitHub lets only those with write access dispatch.
Job for_dispatch(const Event& event, const Context& context) {
  auto inputs = event.inputs;
  const Request request{inputs["commit"], inputs["filter"], inputs["against"]};
  if (inputs["pr"].empty()) {
    if (request.commit.empty() && request.against.empty()) {
      return for_ref(event, request.glob, context);
    }
    throw Error("the inputs `commit` and `against` need `pr`");
  }
  const auto& number = inputs["pr"];
  if (number.size() > 9 || number.find_first_not_of("0123456789") != number.npos) {
    throw Error("the input `pr` is \"{}\"; expected a number", text::terminal_text(number));
  }
  return for_request(std::stoi(number), request, event.id, context);
}

/// The pull request of which a bot has copied a vetted commit to the pushed branch.
std::optional<int> mirrored(const Event& event) {
  if (event.kind != Event::Kind::push || !event.ref.starts_with("refs/heads/pull-request/")) {
    return std::nullopt;
  }
  return git::pull_request_of(event.ref.substr(kHeads.size()));
}

Job for_event(const Event& event, const Context& context) {
  switch (event.kind) {
    case Event::Kind::pull_request:
      return for_push_to(event.pull_request, event.commit, false, context);
    case Event::Kind::comment:
      return for_comment(event, context);
    case Event::Kind::dispatch:
      return for_dispatch(event, context);
    case Event::Kind::schedule:
      if (event.in_fork) return Idle{"scheduled jobs are off in a fork"};
      return for_ref(event, "", context);
    case Event::Kind::push:
      if (const auto number = mirrored(event)) {
        return for_push_to(*number, event.commit, true, context);
      }
      return for_ref(event, "", context);
    case Event::Kind::other:
      break;
  }
  return Idle{fmt::format("this {} event asks for no benchmarks", event.name)};
}

/// Outside GitHub Actions, the job is about the commit that is checked out.
Job for_options(const Context& context) {
  const auto& [options, forge, clone] = context;
  const auto head = clone.git().commit("HEAD").hash;
  if (options.pull_request && (forge.has_repository() || options.base.empty())) {
    return for_push_to(*options.pull_request, head, true, context);
  }
  const auto& branch = options.branch.empty() ? options.base : options.branch;
  if (clone.has_origin() && (clone.git().shallow() || !clone.resolve(branch))) clone.fetch();
  if (options.branch.empty()) {
    return against_branch({options.pull_request.value_or(0), head}, branch, false, context);
  }
  return Record{head, branch, "", true, clone.config_at(head).value_or(config::Config{})};
}

}  // namespace

Context::Context(const Options& chosen, const forge::Forge& service)
    : options(chosen), forge(service), clone(service.git_login()) {
  if (!forge::is_plain_name(options.name) || options.name.size() > 64) {
    throw Error("--name takes up to 64 letters, digits, `-`, `_` and `.`");
  }
  options.parca.require_valid();
  os::catch_interrupts();
}

Job find_job(const Context& context) {
  const auto& options = context.options;
  if (!options.branch.empty() && (options.pull_request || !options.base.empty())) {
    throw Error("--branch records a commit, so it takes neither --pr nor --base");
  }
  if (options.pull_request || !options.branch.empty()) return for_options(context);
  const auto event = context.forge.event();
  if (event && (options.base.empty() || event->pull_request != 0 || mirrored(*event))) {
    return for_event(*event, context);
  }
  if (!options.base.empty()) return for_options(context);
  throw Error(
      "outside GitHub Actions, give --pr N or --base BRANCH to compare, or --branch NAME "
      "to record");
}

}  // namespace warpwatch::ci
