"""The types that the lessons' declarations are annotated with."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Arguments = tuple[Any, ...]  # of one case
Given = dict[str, Any]  # the numbers of one variant, by name
