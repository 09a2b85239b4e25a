"""Derivations that are checked line by line.

`notation` turns a student's SymPy expressions into trees of plain data, in her process. The other
modules evaluate and judge those trees with NumPy alone.
"""
