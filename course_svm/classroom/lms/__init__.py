"""What each learning management system (LMS) sends, and what it takes back.

A system's rules stand in its own module, behind `System`. To add one, list it in `SYSTEMS`.
"""

from ...errors import CourseError
from .blackboard import Blackboard
from .brightspace import Brightspace
from .canvas import Canvas
from .folder import Folder
from .gradescope import Gradescope
from .moodle import Moodle
from .system import MAX_WRAPPERS, Download, Sorting, System
from .table import Table

# Those with the most distinct names come first. The plain folder takes whatever is left.
SYSTEMS: dict[str, System] = {
    "moodle": Moodle(),
    "blackboard": Blackboard(),
    "brightspace": Brightspace(),
    "gradescope": Gradescope(),
    "canvas": Canvas(),
    "folder": Folder(),
}
PLAIN = SYSTEMS["folder"]


def system_named(name: str) -> System:
    """The system that a receipt names."""
    return next((system for system in SYSTEMS.values() if system.name == name), PLAIN)


def system_of(table: Table) -> System:
    """The system that a sheet came from."""
    return next((system for system in SYSTEMS.values() if system.owns(table)), PLAIN)


def sort_files(download: Download, lms: str | None = None) -> Sorting:
    """Give each file to its student. The system is recognised from the names, if not given."""
    if lms is not None and lms not in SYSTEMS:
        raise CourseError(f"--lms takes one of {', '.join(sorted(SYSTEMS))}, and not {lms!r}.")
    depths = range(MAX_WRAPPERS + 1) if download.depth is None else [download.depth]
    if lms is None:
        for depth in depths:
            for system in SYSTEMS.values():
                if system is not PLAIN and system.find(download, depth):
                    return system.sort(download, depth)
    elif SYSTEMS[lms] is not PLAIN:
        sortings = (SYSTEMS[lms].sort(download, depth) for depth in depths)
        return max(sortings, key=lambda sorting: len(sorting.deliveries))
    return PLAIN.sort(download, download.depth or 0)
