"""Run a task in this directory's virtual environment, which is created on first use.

python tasks.py example    write the penguin report to outputs/penguins
python tasks.py test       run the tests; further arguments go to pytest
python tasks.py lint       run ruff and mypy
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "example": [["reportgen", "run", "configs/penguins.yaml"]],
    "test": [["pytest", "-q", "-n", "auto"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]],
}


def run_module(*module_and_arguments):
    exit_code = subprocess.run([PYTHON, "-m", *module_and_arguments], cwd=ROOT).returncode
    if exit_code:
        sys.exit(exit_code)


def install_dependencies(with_dev_group):
    """Install the project, unless a marker file shows that pyproject.toml is unchanged."""
    marker = ENVIRONMENT / ("installed-dev.toml" if with_dev_group else "installed.toml")
    pyproject = (ROOT / "pyproject.toml").read_bytes()
    if marker.exists() and marker.read_bytes() == pyproject:
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
    # An environment that an older Python created cannot run the project.
    settings = ENVIRONMENT / "pyvenv.cfg"
    version = "version = {}.{}.".format(*sys.version_info)
    if not PYTHON.exists() or version not in settings.read_text(encoding="utf-8"):
        venv.create(ENVIRONMENT, with_pip=True, clear=True)
    groups = ["--group", "dev"] if with_dev_group else []
    run_module("pip", "install", "-q", "--disable-pip-version-check", "--editable", ".", *groups)
    marker.write_bytes(pyproject)


def main(task="", *arguments):
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("reportgen needs Python 3.15 or later.")
    if task not in TASKS:
        sys.exit(__doc__)
    install_dependencies(with_dev_group=task != "example")
    for command in TASKS[task]:
        run_module(*command, *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
