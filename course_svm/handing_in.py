"""A kit's last cell: run the saved notebook in a new Python, and say what a grader will find."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from .cells import Cell, grade_id, is_figure, opening, source_of

# The kit's name, its test cells, and the blank text of its written answers.
CONTENTS = Path(__file__).with_name("contents.json")
SECONDS = 300


def check_saved(path: str | Path | None = None) -> None:
    """Report on the saved notebook: the one that was saved last, unless a `path` is given."""
    if not CONTENTS.exists() or "NBGRADER_VALIDATING" in os.environ:  # Those run it already.
        return
    contents = json.loads(CONTENTS.read_bytes())
    try:
        cells, where = _saved(path, contents)
    except (OSError, ValueError, LookupError) as error:
        print(f'The saved notebook cannot be read: {error}\nName it: check_saved("FILE.ipynb")')
        return
    print(f"Checking {where} ...", flush=True)
    verdicts = _run_in_new_process(cells)
    for name, _ in contents["tests"].values():
        verdicts.setdefault(name, "was not reached")
    sources = {grade_id(cell): source_of(cell).strip() for cell in cells}
    for name, blank in contents["written"].items():
        if name not in sources:
            verdicts[name] = "its cell is missing, so a marker may not find your answer"
        else:
            verdicts[name] = "is blank" if sources[name] in ("", blank.strip()) else ""
    faults = {name: verdict for name, verdict in verdicts.items() if verdict}
    for name, verdict in faults.items():
        print(f"✗ {name}: {verdict}")
    if faults:
        print("If you have mended these already, save the notebook and run this cell again.")
    else:
        print("✓ Every answer is there, and passes its visible cases. Hand in this notebook.")
    if any(CONTENTS.parent.rglob("*.problem.gz")):
        print("Only the form of a pencil problem's answer is checked here, and not its values.")


def _saved(path: str | Path | None, contents: dict[str, Any]) -> tuple[list[Cell], str]:
    """The cells, and where they were read."""
    if path is None and "google.colab" in sys.modules:  # There the notebook is not a file.
        from google.colab import _message

        reply = _message.blocking_request("get_ipynb", timeout_sec=60)
        return reply["ipynb"]["cells"], "this notebook"
    if path is None:
        path = _saved_last({*contents["tests"], *contents["written"]})
    saved = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(os.path.getmtime(path)))
    return json.loads(Path(path).read_bytes())["cells"], f"{path}, as saved on {saved}"


def _saved_last(names: set[str]) -> Path:
    """The newest notebook here that has a cell of these names.

    After Save As, a kernel still knows its notebook by the old name. So that name is not asked.
    """
    editors = vars(sys.modules["__main__"]).get("__vsc_ipynb_file__")
    folder = Path(editors).parent if editors else Path()
    files = filter(Path.is_file, folder.glob("[!.]*.ipynb"))
    for path in sorted(files, key=os.path.getmtime, reverse=True):
        text = path.read_text("utf-8", errors="ignore")
        if any(json.dumps(name, ensure_ascii=False) in text for name in names):
            return path
    raise LookupError(f"{folder.resolve()} holds no notebook of this assignment.")


def _run_in_new_process(cells: list[Cell]) -> dict[str, str]:
    """For each test, and each cell that fails, what is wrong. Empty text means a pass."""
    with tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, "results.json")
        results.write_text('{"The notebook": "could not be run"}')
        try:
            subprocess.run(
                [sys.executable, "-m", __name__, results],
                input=json.dumps(cells).encode(),
                env=os.environ | {"PYTHONPATH": str(CONTENTS.parents[1]), "MPLBACKEND": "agg"},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=SECONDS,
            )
        except subprocess.TimeoutExpired:
            print(f"The notebook was stopped after {SECONDS} seconds.")
        return json.loads(results.read_bytes())


def _run(cells: list[Cell], results: Path) -> None:
    """Run All without the figures. A test that fails at its place is tried again at the end."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.register_magic_function(lambda line: None, magic_name="matplotlib")
    tests = json.loads(CONTENTS.read_bytes())["tests"]
    verdicts: dict[str, str] = {}

    def run(name: str, source: str) -> None:
        results.write_text(json.dumps(verdicts | {name: "does not end, or stops Python"}))
        outcome = shell.run_cell(source)
        error = outcome.error_before_exec or outcome.error_in_exec
        verdicts[name] = f"{type(error).__name__}: {error}" if error else ""
        if not error and getattr(outcome.result, "passed", True) is False:
            verdicts[name] = getattr(outcome.result, "mistake", "") or "not attempted yet"

    for cell in cells:
        source = source_of(cell)
        if grade_id(cell) in tests:
            run(*tests[grade_id(cell)])
        elif cell["cell_type"] == "code" and not is_figure(cell) and "check_saved(" not in source:
            run(f"The cell that starts with {opening(source)}", source)
    for name, source in tests.values():
        if verdicts.get(name) != "":
            run(name, source)
    results.write_text(json.dumps(verdicts))


if __name__ == "__main__":
    _run(json.load(sys.stdin), Path(sys.argv[1]))
