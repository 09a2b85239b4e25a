"""Pencil problems and concept questions: what a kit may hold of them, which is no answer."""
