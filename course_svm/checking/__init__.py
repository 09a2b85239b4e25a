"""The engine that runs an answer, judges it and reports."""
