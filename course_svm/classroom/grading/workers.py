"""Where notebooks run: beside threads of this process, or on the workers of a Dask cluster."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor

from joblib import cpu_count

from ..errors import CourseError
from .execution import finish


@contextlib.contextmanager
def pool(batch: str, jobs: int | None, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many notebooks it runs at once."""
    if scheduler is None:
        jobs = jobs or cpu_count()
        threads = ThreadPoolExecutor(jobs)
        try:
            yield threads, jobs
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            finish(batch)
        return
    try:
        from distributed import Client
    except ImportError:
        raise CourseError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        try:
            yield client.get_executor(pure=False), jobs or max(1, sum(client.nthreads().values()))
        finally:
            with contextlib.suppress(OSError):
                client.run(finish, batch, on_error="ignore")
