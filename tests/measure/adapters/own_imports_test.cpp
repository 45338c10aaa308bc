#include "measure/adapters/own_imports.hpp"

#include <gtest/gtest.h>

namespace warpwatch::adapters {
namespace {

TEST(OwnImports, WordsThatKeepThePathFromPythonAreNamed) {
  for (const auto& [line, words] : std::initializer_list<std::pair<const char*, const char*>>{
           {"python3 -I bench.py", "python3 -I"},
           {"cd x && .venv/bin/python -u -W error -BE -m pytest", ".venv/bin/python -BE"},
           {R"(exec "$PYTHON" -I "$@")", R"("$PYTHON" -I)"},
           {"export PYTHONPATH=/opt/lib", "PYTHONPATH=/opt/lib"},
           {"unset A PYTHONPATH; ./go", "unset PYTHONPATH"},
           {"env -u PYTHONPATH pytest", "-u PYTHONPATH"},
           {"env -i HOME=/ python bench.py", "env -i"},
           {"sudo -E ./bench.py", "sudo"}}) {
    EXPECT_EQ(words_dropping_python_path(line), words) << line;
  }
}

TEST(OwnImports, LinesThatPassThePathOnAreLeftAlone) {
  for (const char* line :
       {"", "python3 bench.py -I include", "./bench.py -E", "python -m tool -I", "python -mIdle",
        "python -X -I x.py", "nvcc -I python -o bench", "export PYTHONPATH=src:${PYTHONPATH}",
        "PYTHONPATH=$WARPWATCH_SITE:src python x.py", "./bench  # not python -I", "env -i ./bench",
        "sudo nvidia-smi", "sudo PYTHONPATH=$PYTHONPATH python x.py", "set -u"}) {
    EXPECT_EQ(words_dropping_python_path(line), "") << line;
  }
}

}  // namespace
}  // namespace warpwatch::adapters
