"""Saying what to do about a `NameError`, which a reopened notebook raises in nearly every cell.

`course-svm lab` also has each new kernel run this file, before the package is imported and in the
student's namespace. So it stands alone, and defines one private name.
"""


def _explain_unknown_names() -> None:
    import difflib
    import inspect
    import sys
    from typing import Any

    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None or hasattr(shell, "explains_unknown_names"):
        return

    def after_cell(result: Any) -> None:
        error = result and result.error_in_exec
        if type(error) is not NameError or not error.name:
            return
        if error.name in ("borrow", "solution"):
            print(f"Import it first: from course_svm import {error.name}")
            return
        if error.name in ("sqrt", "exp", "log", "pi"):
            print(f"Import it first: from math import {error.name}")
            return
        print(
            f"This kernel does not know `{error.name}`. A notebook that is opened again shows its "
            "old outputs, but none of its cells has run yet.\nIf a cell above defines it, select "
            "this cell and choose Run > Run All Above Selected Cell. Then run this one again."
        )
        functions = [name for name, value in shell.user_ns.items() if inspect.isfunction(value)]
        for other in difflib.get_close_matches(error.name, functions, n=1, cutoff=0.85):
            print(f"Or is a name misspelt? There is a function called `{other}`.")

    shell.explains_unknown_names = True
    shell.events.register("post_run_cell", after_cell)


_explain_unknown_names()
