"""Where notebooks are graded: in threads of this process, or on the workers of a Dask cluster."""

import contextlib
import threading
import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from joblib import cpu_count

from ...errors import CourseError
from ..handins.repair import HandIn
from .notebook import grade_notebook
from .result import Result
from .sandbox import confinement
from .sandbox.process import Sandbox
from .scheme import Scheme

NO_WORKER = 20  # seconds to wait for a cluster that has no worker
_sandboxes: dict[str, dict[int, Sandbox]] = {}  # kept warm, by batch and thread


@dataclass(frozen=True)
class Workers:
    """`width` notebooks are graded at once. `secrets` are paths to hide from student code."""

    executor: Executor
    width: int
    why_unconfined: str
    batch: str
    secrets: Sequence[str]
    require_a_worker: Callable[[], None] = lambda: None

    def submit(self, scheme: Scheme, hand_in: HandIn) -> Future[Result]:
        confined = not self.why_unconfined
        return self.executor.submit(_grade, self.batch, self.secrets, confined, scheme, hand_in)

    def finished(self, futures: Collection[Future[Result]]) -> set[Future[Result]]:
        """Wait until some of the `futures` are done, and return those."""
        while not (done := wait(futures, NO_WORKER / 4, FIRST_COMPLETED).done):
            self.require_a_worker()
        return done


def _grade(
    batch: str, secrets: Sequence[str], confined: bool, scheme: Scheme, hand_in: HandIn
) -> Result:
    mine, thread = _sandboxes.setdefault(batch, {}), threading.get_ident()
    if thread not in mine:
        mine[thread] = Sandbox(scheme.kit, secrets, require_confinement=confined)
    return grade_notebook(scheme, hand_in, mine[thread])


def _finish(batch: str) -> None:
    """End the sandboxes that this process keeps for a batch, also in the middle of a request."""
    for sandbox in list(_sandboxes.pop(batch, {}).values()):
        sandbox.close()


@contextlib.contextmanager
def hire(jobs: int | None, scheduler: str | None, secrets: Sequence[str]) -> Iterator[Workers]:
    """Workers that have been asked whether they can confine code, and have run none."""
    batch = uuid.uuid4().hex
    if scheduler is None:
        jobs = jobs or cpu_count()
        threads = ThreadPoolExecutor(jobs)
        try:
            yield Workers(threads, jobs, confinement.why_unconfined(secrets), batch, secrets)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            _finish(batch)
        return
    try:
        from distributed import Client
    except ImportError:
        raise CourseError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(f"No Dask scheduler answers at {scheduler}: {error}") from error

    def require_a_worker() -> None:
        try:
            client.wait_for_workers(1, timeout=NO_WORKER)
        except OSError:  # which a TimeoutError is
            raise CourseError(
                f"The Dask cluster at {scheduler} has had no worker for {NO_WORKER} seconds. Start "
                f"one with `dask worker {scheduler}`, and grade again."
            ) from None

    with client:
        require_a_worker()
        try:
            why = max(client.run(confinement.why_unconfined, secrets).values(), default="")
            width = jobs or max(1, sum(client.nthreads().values()))
            executor = client.get_executor(pure=False)
            yield Workers(executor, width, why, batch, secrets, require_a_worker)
        finally:
            with contextlib.suppress(OSError):
                client.run(_finish, batch, on_error="ignore")
