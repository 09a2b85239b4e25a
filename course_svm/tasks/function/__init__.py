"""A task whose answer is code, which is called on cases."""
