"""A module per lesson: inputs, how answers compare, and known mistakes."""
