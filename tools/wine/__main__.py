"""Set up Windows Python under Wine, and run checks.py there.

    python -m tools.wine [--python 3.12] [--folder DIR] [pytest options]

It needs Debian or Ubuntu on x86-64 and about 3 GB. The first run installs Wine and a C compiler with apt, Windows
Python from conda-forge, and the project's dependencies as Windows wheels.
"""

import argparse
import asyncio
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from platformdirs import user_cache_path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
COMPILER = "x86_64-w64-mingw32-gcc"
APT_PACKAGES = ["wine", "wine64", "gcc-mingw-w64-x86-64-win32"]
# pip judges a dependency's platform markers by the machine it runs on, so it would leave these out.
WINDOWS_ONLY = ["colorama", "tzdata"]


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    subprocess.run(command, check=True, env=env)


def pip_install(target: Path, *arguments: str) -> None:
    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade", "--target", target, *arguments)


def install_wine() -> None:
    if not (shutil.which("wine") and shutil.which(COMPILER)):
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        run(*apt, "update")
        run(*apt, "install", "--yes", "--no-install-recommends", *APT_PACKAGES)


def install_python(home: Path, version: str) -> None:
    """conda's own library can lay out another platform's packages."""
    if (home / "python.exe").exists():
        return
    pip_install(home.parent / "rattler", "py-rattler")
    sys.path.insert(0, str(home.parent / "rattler"))
    import rattler

    async def install() -> None:
        packages = await rattler.solve(["conda-forge"], [f"python={version}"], platforms=["win-64", "noarch"])
        await rattler.install(packages, home, platform=rattler.Platform("win-64"), show_progress=False)

    asyncio.run(install())


def install_dependencies(home: Path, version: str) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [requirement.partition(";")[0] for requirement in project["dependencies"]] + WINDOWS_ONLY + ["pytest"]
    stamp = home / "installed.txt"
    if not stamp.exists() or stamp.read_text().splitlines() != wanted:
        wheels = ["--platform=win_amd64", f"--python-version={version}", "--only-binary=:all:"]
        pip_install(home / "Lib" / "site-packages", *wheels, *wanted)
        stamp.write_text("\n".join(wanted))


def wine_environment(folder: Path) -> dict[str, str]:
    environment = os.environ | {
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        # On Wine 8, numpy aborts in Wine's own C runtime, and Python's `platform` in WMI.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;wbemprox,mscoree,mshtml=",
        "FAKE_KINECT_FOLDER": f"Z:{folder / 'sdk'}",
        "PYTHONPYCACHEPREFIX": f"Z:{folder / 'bytecode'}",
    }
    if not (folder / "prefix").exists():
        run("wine", "winecfg", "-v", "win10", env=environment)
    return environment


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--python", default="3.12")
    parser.add_argument("--folder", type=Path, default=user_cache_path("cuedid-wine"))
    options, for_pytest = parser.parse_known_args()
    folder = options.folder.resolve()
    home = folder / f"python-{options.python}"
    (folder / "sdk").mkdir(parents=True, exist_ok=True)

    install_wine()
    install_python(home, options.python)
    install_dependencies(home, options.python)
    run(COMPILER, "-shared", "-Wall", "-o", folder / "sdk" / "Kinect20.dll", HERE / "fake_kinect.c")
    run(COMPILER, "-shared", "-Wall", "-o", home / "bcryptprimitives.dll", HERE / "random_bytes.c")
    command = ["wine", home / "python.exe", "-m", "pytest", "-p", "no:cacheprovider", "tools/wine/checks.py"]
    # Under Wine, Python can start only if its standard streams are pipes or a terminal.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen([*command, *for_pytest], cwd=ROOT, env=wine_environment(folder), **pipes) as checks:
        for line in checks.stdout:
            print(line.decode(errors="replace").rstrip(), flush=True)
    return checks.returncode


if __name__ == "__main__":
    sys.exit(main())
