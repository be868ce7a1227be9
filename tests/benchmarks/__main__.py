"""Runs the benchmarks and prints a Markdown table. Each bench_*.py file here has a `measure()`."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))

# Those that run when none is named. "all" names every one.
MAIN = ["analyze", "fit", "open", "cloud", "launch", "matrix", "pauses"]


def main(names):
    names = NAMES if names == ["all"] else names or MAIN
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark called {', '.join(unknown)}; choose from {', '.join(NAMES)}.")
    if os.environ.get("EIGENLAB_BENCHMARK"):
        for figure in importlib.import_module(f"tests.benchmarks.bench_{names[0]}").measure():
            print(figure, flush=True)
        return 0
    print("| What | Eigenlab | Baseline | Ratio | Target | Met |\n|---|--:|--:|--:|---|---|", flush=True)
    # Each runs in a fresh process, with bytecode caching on as users have it.
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "EIGENLAB_BENCHMARK": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "tests.benchmarks"]
    return max(subprocess.run([*command, name], env=environment).returncode for name in names)


sys.exit(main(sys.argv[1:]))
