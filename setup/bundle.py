"""Build dist/eigenlab: a folder that runs with no Python and no network. Use `manage.py bundle`."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD, TARGET = ROOT / "build", ROOT / "dist" / "eigenlab"
# Windows and macOS come with a Korean font; a Linux lab machine may not.
KOREAN_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
DATA_FOLDERS = ["engine", "gui", "docs"]
UNWANTED = ["tkinter", "pytest", "hypothesis", "mypy", "setuptools", "pip", "rich", "pygments"]


def draw_icon(path: Path) -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtGui import QGuiApplication

    from gui.icons import application_icon

    application = QGuiApplication([])
    application_icon().pixmap(256).save(str(path))
    application.shutdown()


def freeze(icon: Path) -> Path:
    data = [
        (path, path.parent.relative_to(ROOT))
        for folder in DATA_FOLDERS
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and path.suffix not in (".py", ".pyc")
    ]
    data += [(KOREAN_FONT, Path("gui/assets/fonts"))] if KOREAN_FONT.exists() else []
    # Pages and methods are imported by name when first used, which PyInstaller cannot see.
    options = ["--collect-submodules=gui", "--collect-submodules=engine"]
    options += ["--collect-all=chardet"]
    # Polars picks its compiled half at run time, and pyreadstat's compiled modules import each other.
    options += ["--collect-all=_polars_runtime_32", "--collect-submodules=pyreadstat"]
    options += [f"--add-data={source}{os.pathsep}{folder}" for source, folder in data]
    options += [f"--exclude-module={name}" for name in UNWANTED]
    options += [] if sys.platform == "linux" else [f"--icon={icon}"]
    options += ["--hide-console=hide-early"] if sys.platform == "win32" else []
    places = [f"--distpath={BUILD / 'frozen'}", f"--workpath={BUILD / 'work'}", f"--specpath={BUILD}"]
    command = [sys.executable, "-m", "PyInstaller", "--name=eigenlab", "--noconfirm", "--log-level=WARN"]
    subprocess.run([*command, *places, *options, "main.py"], cwd=ROOT, check=True)
    return BUILD / "frozen" / "eigenlab"


def third_party_notices() -> str:
    parts = [(ROOT / "setup" / "NOTICES.txt").read_text("utf-8")]
    python_licence = Path(sysconfig.get_path("stdlib")) / "LICENSE.txt"
    texts = {"Python": [python_licence], "Inter": [ROOT / "gui" / "assets" / "fonts" / "LICENSE.txt"]}
    texts["Noto Sans CJK"] = [Path("/usr/share/doc/fonts-noto-cjk/copyright")]
    texts["The GNU licences that cover Qt"] = [
        Path("/usr/share/common-licenses", n) for n in ("LGPL-3", "GPL-3")
    ]
    pinned = {line.partition("==")[0] for line in (ROOT / "requirements.txt").read_text().splitlines()}
    for package in metadata.distributions():
        if package.name.lower().replace("_", "-") in pinned:
            terms = str(
                package.metadata.json.get("license_expression") or package.metadata.json.get("license", "")
            )
            files = [
                file for file in package.files or [] if file.name.upper().startswith(("LICEN", "COPYING"))
            ]
            title = f"{package.name} {package.version} ({terms.partition(chr(10))[0] or 'see below'})"
            texts[title] = [Path(str(file.locate())) for file in files]
    for title, paths in texts.items():
        licences = [path.read_text("utf-8", "replace") for path in paths if path.is_file()]
        parts.append("\n\n".join([f"{'=' * 79}\n{title}\n{'=' * 79}", *licences]))
    return "\n\n".join(parts)


def prove() -> None:
    """Run an analysis and take a screenshot, from elsewhere and with no Python in reach."""
    import polars
    import pyreadstat

    sample = ROOT / "engine" / "io" / "sample_files" / "wine.csv"
    with tempfile.TemporaryDirectory() as folder:
        bare = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ} | {
            "HOME": folder
        }
        Path(folder, "korean.csv").write_text("온도,습도\n1.5,2\n2.5,7\n4.5,3\n", "cp949")
        frame = polars.read_csv(sample)
        frame.write_parquet(Path(folder, "wine.parquet"))
        pyreadstat.write_sav(frame[:, :3].rename(lambda name: name.replace(" ", "_")), f"{folder}/wine.sav")
        trials: list[list[str | Path]] = [
            ["analyze", "wine.parquet"],
            ["analyze", "wine.sav"],
            ["analyze", "korean.csv", "--columns", "온도,습도"],
            ["analyze", sample, "--out", "results", "--report", "report.pdf"],
            ["analyze", sample, "--method", "pls", "--target", "cultivar"],
            [sample, "--screenshot", BUILD / "screenshot.png"],
        ]
        for arguments in trials:
            subprocess.run(
                [TARGET / "eigenlab", *arguments], cwd=folder, env=bare, check=True, stdout=subprocess.DEVNULL
            )


def main() -> None:
    sys.path.insert(0, str(ROOT))
    BUILD.mkdir(exist_ok=True)
    draw_icon(BUILD / "eigenlab.png")
    frozen = freeze(BUILD / "eigenlab.png")
    shutil.rmtree(TARGET, ignore_errors=True)
    # Copying turns links into files, which the file system of a USB stick could not hold.
    shutil.copytree(frozen, TARGET)
    shutil.copy(BUILD / "eigenlab.png", TARGET)
    if sys.platform == "linux":
        shutil.copy(ROOT / "setup" / "eigenlab.desktop", TARGET)
    (TARGET / "THIRD-PARTY-NOTICES.txt").write_text(third_party_notices(), "utf-8")
    prove()
    print(f"Built and tried {TARGET}; its screenshot is {BUILD / 'screenshot.png'}.")


if __name__ == "__main__":
    main()
