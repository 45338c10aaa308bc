#include "conductor/contest.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/units.hpp"

namespace warpwatch::conductor {
namespace {

constexpr int kChoosingLaunches = 2;
constexpr int kFewestFinals = 3;
constexpr int kMostFinals = 12;
constexpr std::size_t kMostFinalists = 16;
/// It bounds what rivals hold at once, and the work that a fault makes others repeat.
constexpr std::size_t kHeatRoom = 32;

std::string treatment_of(const Result& time) {
  return fmt::format("{}, {}{}", time.timer, time.cache, time.gated == false ? ", ungated" : "");
}

}  // namespace

Contest::Contest(Session& session, WorkerSuite& suite, std::vector<CaseId> rivals,
                 std::optional<int> launches)
    : session_(session),
      suite_(suite),
      fixed_launches_(launches),
      ids_(std::move(rivals)),
      field_(ids_.size()),
      tallies_(ids_.size()),
      room_(kHeatRoom),
      order_(ids_.size()) {
  std::ranges::stable_partition(
      ids_, [&](const CaseId& id) { return impl_of(id) == suite.baseline(id); });
  std::iota(order_.begin(), order_.end(), 0);
  for (const auto i : order_) indices_[ids_[i]] = i;
  for (const auto i : order_) {
    const auto& why = suite.refusal(ids_[i]);
    if (why) tallies_[i].add({{.id = ids_[i], .status = why->status, .reason = why->what()}});
  }
}

bool Contest::is_stopped(std::size_t rival) const { return tallies_[rival].stopped(ids_[rival]); }

std::vector<std::size_t> Contest::waiting() const {
  auto rivals = order_;
  std::erase_if(rivals, [&](std::size_t i) {
    return is_stopped(i) || field_[i].dropped || field_[i].scores.contains(launches_);
  });
  return rivals;
}

Contest::Need Contest::need() const {
  if (waiting().empty()) return Need::none;
  if (launches_ < fixed_launches_.value_or(kChoosingLaunches + kFewestFinals)) return Need::launch;
  if (fixed_launches_ || launches_ >= kChoosingLaunches + kMostFinals) return Need::none;
  const bool loose = std::ranges::any_of(rank(field_, favourite()), [&](const stats::Place& place) {
    return !field_[place.rival].dropped && place.interval->half_width() > 0.01;
  });
  return loose ? Need::tighter_intervals : Need::none;
}

void Contest::launch() {
  std::ranges::shuffle(order_, random_);
  while (choose_anchor() && !waiting().empty() && share()) play_heat();
  try {
    suite_.unshare();
  } catch (const protocol::Stopped& why) {
    for (const auto& id : ids_) stop(id, why);
  }
  if (++launches_ <= kChoosingLaunches && !fixed_launches_) drop_losers();
}

/// Scores mean nothing beside another anchor's, and those that the leader had dropped may be the
/// best without it. So the loss of either begins the contest again.
bool Contest::choose_anchor() {
  const bool unled =
      leader_ && is_stopped(*leader_) && std::ranges::any_of(field_, &stats::Rival::dropped);
  if (!is_stopped(anchor_) && !unled) return true;
  while (anchor_ + 1 < ids_.size() && is_stopped(anchor_)) ++anchor_;
  if (is_stopped(anchor_)) return false;
  for (const auto i : order_) {
    field_[i] = {};
    if (!is_stopped(i)) tallies_[i] = {};
  }
  leader_.reset();
  launches_ = 0;
  return true;
}

bool Contest::share() {
  try {
    suite_.share(ids_[anchor_]);
    return true;
  } catch (const protocol::Stopped& why) {
    for (const auto& id : ids_) stop(id, why);
    return false;
  }
}

void Contest::play_heat() {
  auto rivals = waiting();
  std::erase(rivals, anchor_);
  Heat heat(suite_);
  bool filled = false;
  try {
    fill(heat, rivals);
    if (heat.size() == 0) return;
    filled = true;
    const auto going = std::ranges::count_if(
        order_, [&](std::size_t i) { return !is_stopped(i) && !field_[i].dropped; });
    const int laps = std::clamp(256 / static_cast<int>(going), 4, 16);
    for (auto& finisher : heat.play(laps, random_)) record(std::move(finisher));
    room_ = kHeatRoom;
  } catch (const protocol::Stopped& why) {
    suite_.end();
    // Those that have opened go by themselves, so that a row of failures doesn't keep undoing them.
    if (heat.size() > 1) room_ = heat.size() - 1;
    const bool crowded = !filled && heat.size() > 1 &&
                         lowercase(why.what()).find("out of memory") != std::string::npos;
    if (!crowded) stop(heat.current(), why);
  }
}

/// Leaves the heat empty if the anchor skips itself.
void Contest::fill(Heat& heat, std::span<const std::size_t> rivals) {
  const auto enter = [&](const CaseId& id) {
    try {
      heat.enter(id);
    } catch (const protocol::Stopped& why) {
      if (why.status == Status::failed) throw;
      stop(id, why);
    }
  };
  enter(ids_[anchor_]);
  for (; !rivals.empty() && heat.size() > 0 && heat.size() <= room_; rivals = rivals.subspan(1)) {
    const auto& id = ids_[rivals.front()];
    session_.progress.show(fmt::format("sweep, launch {}", launches_ + 1),
                           ids_.size() - rivals.size(), ids_.size(), to_string(id));
    enter(id);
  }
}

void Contest::record(Heat::Finisher finisher) {
  const auto i = index_of(finisher.id);
  auto& scores = field_[i].scores;
  // The anchor is in every heat, but a process counts only once.
  if (scores.contains(launches_)) return;
  if (launches_ == kChoosingLaunches && !fixed_launches_) {
    scores.clear();
    tallies_[i] = {};
  }
  scores[launches_] = finisher.score;
  tell(finisher.id, fmt::format("launch {}: {}, {:.3f}× the speed of {}", launches_ + 1,
                                format_value(finisher.results.at(0).value, "s"),
                                std::exp(-finisher.score.centre), impl_of(ids_[anchor_])));
  tallies_[i].add(std::move(finisher.results));
  if (is_stopped(i)) scores.clear();
}

void Contest::stop(const CaseId& id, const protocol::Stopped& why) {
  const auto i = index_of(id);
  if (is_stopped(i)) return;
  tallies_[i].add({suite_.stopped(id, why)});
  field_[i] = {};
  tell(id, fmt::format("{}: {}", name_of(why.status), why.what()));
}

void Contest::drop_losers() {
  const bool last = launches_ == kChoosingLaunches;
  const auto kept = contenders(field_, last ? kMostFinalists : field_.size());
  for (const auto i : order_) {
    field_[i].dropped = i != anchor_ && !is_stopped(i) && std::ranges::count(kept, i) == 0;
  }
  if (!kept.empty()) leader_ = kept.front();
}

std::optional<std::size_t> Contest::favourite() const {
  return launches_ >= kChoosingLaunches ? leader_ : std::nullopt;
}

void Contest::tell(const CaseId& id, std::string_view news) const {
  if (session_.settings.stream) session_.progress.say(fmt::format("{} {}", to_string(id), news));
}

void Contest::deliver(Tally& all) const {
  const auto results_of = [&](std::size_t i) { return tallies_[i].of(ids_[i]); };
  for (const auto i : order_) {
    if (is_stopped(i)) all.add(results_of(i));
  }
  const auto& baseline = suite_.baseline(ids_[anchor_]);
  int row = 0;
  for (const auto& place : rank(field_, favourite())) {
    auto results = results_of(place.rival);
    auto& time = results.front();
    auto& placing = time.placing.emplace(++row, place.rank, field_[place.rival].dropped, baseline);
    if (impl_of(ids_[anchor_]) == baseline) {
      placing.speedup = std::exp(-place.score);
      if (const auto& ends = place.interval; ends && place.rival != anchor_) {
        placing.interval = {std::exp(-ends->high), std::exp(-ends->low)};
      }
    }
    const auto& anchor = tallies_[anchor_].of(ids_[anchor_]);
    if (!anchor.empty() && !is_stopped(anchor_) && treatment_of(time) != treatment_of(anchor[0])) {
      time.warnings.push_back(
          {"unlike",
           fmt::format("timed as ({}), but {} as ({}), which may tilt the ranking. Treat "
                       "them alike with --cache flush, or --timer host.",
                       treatment_of(time), impl_of(ids_[anchor_]), treatment_of(anchor[0]))});
    }
    all.add(std::move(results));
  }
}

}  // namespace warpwatch::conductor
