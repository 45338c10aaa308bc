#pragma once

#include <any>
#include <memory>
#include <string>
#include <vector>

#include "core/model/case_id.hpp"
#include "core/os/process.hpp"

namespace warpwatch::conductor {

/// A benchmark program and how to start it.
struct Program {
  std::string label;  ///< As the user wrote it, for messages.
  std::string suite;  ///< If empty, the program says its own name.
  os::Command command;
  std::vector<std::string> intercept;  ///< Its own timing functions, beside those of the settings.
  /// What its adapter learnt at some cost, for when it or a copy of it is opened again.
  std::shared_ptr<std::any> learnt = std::make_shared<std::any>();
  bool for_one_pass = false;  ///< It is opened for a profile, so a script must not report.

  /// `learnt`, which begins as an empty T.
  template <class T>
  [[nodiscard]] T& kept() const {
    return learnt->has_value() ? std::any_cast<T&>(*learnt) : learnt->emplace<T>();
  }

  /// Whether the case is of this program. A result file may hold suites of its own, whose names
  /// then follow the program's, as in "program/suite".
  [[nodiscard]] bool gives(const CaseId& id) const {
    return (id.suite + '/').starts_with(suite + '/');
  }
};

/// `text` is a path or else, if it has spaces, a shell line that starts one, such as
/// "docker run ... ./bench". Throws if it is neither.
Program program_from(const std::string& text, const std::vector<std::string>& arguments);

}  // namespace warpwatch::conductor
