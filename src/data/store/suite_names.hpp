#pragma once

#include "data/store/store.hpp"

// A suite with one program is called "kernels". With a second, its cases are in "kernels/first" and
// "kernels/second". These functions let a series go on when its suite grows or shrinks like that.
namespace warpwatch::store {

/// Whether one name is the other with a program's name after it.
bool is_renamed_suite(const std::string& a, const std::string& b);

/// Joins the series that differ only by such names and share no commit, under the name that was
/// stored last. If several programs have the case, the one with the nearest value goes on.
void join_renamed_suites(Snapshot& snapshot);

/// Before timing revision 1, a function that allocates was flushed, and now it is rotated. This
/// joins its two series, so that the history shows a change of method.
void join_newly_rotated(Snapshot& snapshot);

/// Does both.
inline void join_continued_series(Snapshot& snapshot) {
  join_renamed_suites(snapshot);
  join_newly_rotated(snapshot);
}

}  // namespace warpwatch::store
