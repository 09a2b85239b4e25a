"""What a notebook calls. Every kit carries it, so it imports the catalogue only in practice."""

from . import unknown_names as unknown_names
from .checks import check, solved, suspect
from .stuck import borrow, solution

__all__ = ["borrow", "check", "solution", "solved", "suspect"]
