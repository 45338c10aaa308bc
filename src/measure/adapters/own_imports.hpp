#pragma once

#include <string>

#include "measure/conductor/program.hpp"

// A revision's Python processes import that revision's code through a `sitecustomize` on PYTHONPATH
// (python/warpwatch/_site). Where warpwatch starts Python, it loads that itself if need be. Any
// other command can shut it out, and both sides would then measure one installed copy, and agree.
namespace warpwatch::adapters {

/// How this process, if it is a Python that may be measuring, was kept from the `site` folder.
/// Empty if it was not.
std::string how_shut_out(const os::Descendant& process, const std::string& site);

/// If the program is of a revision with a Python package, it fails from now on as soon as it is
/// seen to run such a Python.
void require_own_imports(conductor::Program& program);

}  // namespace warpwatch::adapters
