"""Set up Eigenlab's own environment, then run, test, check or benchmark it. Needs only Python."""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

USAGE = """usage: python manage.py COMMAND [ARGUMENTS]

  run          open Eigenlab; the arguments are those of the eigenlab command
  test         run the tests; the arguments go to pytest
  check        run ruff, mypy and the import contracts
  bench        run the main benchmarks, or those named, or all
  compare      compare the reader with plain pandas on 2,000 real tables
  screenshots  draw the manual's pictures again; name some to draw only those
  translate    bring the Korean catalogue up to date with the code, and compile it
  bundle       build dist/eigenlab, a folder that runs with no Python and no network"""

# What Qt's wheel needs and does not bring, by the library file that each Debian package provides.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
# More processes than this gain little, and each needs a gigabyte.
IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
KOREAN_FONT = Path("/usr/share/doc/fonts-noto-cjk")


def call(*command: str | Path, cwd: Path | None = None) -> None:
    """Run a set-up step, keeping standard output free for the program's own results."""
    if subprocess.run(command, stdout=sys.stderr, cwd=cwd, check=False).returncode:
        sys.exit(f"This step failed: {' '.join(map(str, command))}")


def see_to_debian_packages(needs_qt: bool) -> None:
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    missing = []
    if not PYTHON.exists() and importlib.util.find_spec("ensurepip") is None:
        missing.append(f"python3.{sys.version_info.minor}-venv")
    if needs_qt:
        known = subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True, check=False).stdout
        missing += [package for library, package in QT_LIBRARIES.items() if library not in known]
    fonts = ["fonts-noto-cjk"] if needs_qt and not KOREAN_FONT.exists() else []
    if os.geteuid() == 0 and (missing or fonts):
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        call("apt-get", "update", "-qq")
        call("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing, *fonts)
    elif missing:
        sys.exit(
            "Eigenlab needs some system packages. Install them, then run this again:\n\n"
            f"    sudo apt-get update && sudo apt-get install -y {' '.join(missing + fonts)}"
        )


def install(requirements: Path) -> None:
    """Make the environment, and install the pinned versions unless it already has them."""
    pins = hashlib.sha256(requirements.read_bytes()).hexdigest()
    stamp = ENVIRONMENT / f"{requirements.stem}.installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == pins:
        return
    print("Setting up Eigenlab's environment; this happens once.", file=sys.stderr)
    call(sys.executable, "-m", "venv", ENVIRONMENT)
    call(PYTHON, "-m", "pip", "install", "--quiet", "-r", requirements)
    stamp.write_text(pins)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before anything has checked the version
        sys.exit("Eigenlab needs Python 3.11 or later.")
    command, *arguments = sys.argv[1:] or [""]
    steps: dict[str, list[list[str | Path]]] = {
        "run": [[PYTHON, ROOT / "main.py", *arguments]],
        "test": [[PYTHON, "-m", "pytest", *(arguments or IN_PARALLEL)]],
        "check": [
            [PYTHON, "-m", "ruff", "check"],
            [PYTHON, "-m", "ruff", "format", "--check"],
            [PYTHON, "-m", "mypy"],
            [PYTHON.with_name("lint-imports")],
        ],
        "bundle": [[PYTHON, "setup/bundle.py"]],
        "screenshots": [[PYTHON, "-m", "tests.screenshots", *arguments]],
        "translate": [[PYTHON, "-m", "setup.translations"]],
        "bench": [[PYTHON, "-m", "tests.benchmarks", *arguments]],
        "compare": [[PYTHON, "-m", "tests.against_pandas", *arguments]],
    }
    if command not in steps:
        sys.exit(USAGE)
    see_to_debian_packages(needs_qt=command not in ("check", "compare") and arguments[:1] != ["analyze"])
    pins = {
        "run": "requirements.txt",
        "bundle": "requirements-bundle.txt",
        "compare": "requirements-compare.txt",
    }
    install(ROOT / pins.get(command, "requirements-dev.txt"))
    for step in steps[command]:
        # The app keeps the caller's folder, so that relative file names mean what the user meant.
        if status := subprocess.run(step, cwd=None if command == "run" else ROOT, check=False).returncode:
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
