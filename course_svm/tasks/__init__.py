"""The kinds of task: a function, a derivation and a problem."""
