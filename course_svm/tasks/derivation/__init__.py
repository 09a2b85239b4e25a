"""Derivations that are checked line by line.

`reading` runs a student's function and returns her lines as trees. `chain` records the values of
the right lines at random numbers, and `verdict` compares hers with them, without running her code.
`duals` makes such a task of any primal. No module here can derive a dual.
"""
