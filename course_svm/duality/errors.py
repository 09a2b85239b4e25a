"""Why a primal has no dual here, or no optimum. Each is a `ValueError`."""


class OutOfScope(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"This primal is out of scope: {reason}")


class NotConvex(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"This primal is not convex: {reason}")


class Infeasible(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"This primal is infeasible: {reason}")


class Unbounded(ValueError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"This primal is unbounded: {reason}")
