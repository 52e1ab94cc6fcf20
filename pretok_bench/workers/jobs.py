"""`--jobs` and `--scheduler`: which pool is to do the work."""

from dataclasses import dataclass

from pretok_bench.errors import InputError, needing
from pretok_bench.workers.pool import Pool, ProcessPool


@dataclass(frozen=True)
class Jobs:
    count: int = 1
    scheduler: str | None = None
    """The address of a Dask scheduler."""

    def __post_init__(self) -> None:
        if self.scheduler is not None and not self.scheduler.strip():
            raise InputError("--scheduler needs an address, such as tcp://HOST:8786")
        if self.scheduler and self.count > 1:
            raise InputError("give --jobs or --scheduler, not both")

    def open(self) -> Pool:
        if self.scheduler:
            with needing("--scheduler", "distributed"):
                from pretok_bench.workers.cluster import Cluster  # Dask is optional.
            return Cluster(self.scheduler)
        return ProcessPool(self.count) if self.count > 1 else Pool()
