"""Numerics that know nothing of lessons."""
