#pragma once

#include <string>
#include <string_view>

#include "measure/conductor/program.hpp"

// A revision's Python processes import that revision's code through a `sitecustomize` on PYTHONPATH
// (python/warpwatch/_site). Where warpwatch starts Python, it loads that itself if need be. Any
// other command can shut it out, and both sides would then measure one installed copy, and agree.
namespace warpwatch::adapters {

/// The words of this line of shell that keep PYTHONPATH from a Python; empty if none do.
std::string words_dropping_python_path(std::string_view line);

/// Throws if the program is of a revision with a Python package, and its line or a script that it
/// names has such words.
void require_own_imports(const conductor::Program& program);

}  // namespace warpwatch::adapters
