"""A package for each lesson: its exercises, derivations, problems and questions."""
