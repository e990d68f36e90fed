"""Inside a job's process: publish its progress and its outcome."""

import signal
import sys
import time
from collections.abc import Callable

from ncdcore.errors import CuratorError
from ncdcore.jobs.job import Job, Status
from ncdcore.progress import Progress, Report

PUBLISH_EVERY = 0.25  # Seconds; the screen asks twice a second.


class Publisher:
    """Passes progress on, with the time left at the pace of the current stage."""

    def __init__(self, job: Job, job_id: str) -> None:
        self._job, self._id = job, job_id
        self._first = Progress("")
        self._began = self._published = 0.0

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        if progress.stage != self._first.stage:
            self._first, self._began = progress, now
        elif now - self._published < PUBLISH_EVERY:
            return
        steps, left = progress.done - self._first.done, None
        if steps > 0:
            left = (now - self._began) / steps * (progress.total - progress.done)
        self._published = now
        self._job.publish(
            Status(self._id, "running", progress.stage, progress.done, progress.total, left)
        )


def run_job(job: Job, job_id: str, work: Callable[[Report], str]) -> None:
    """`work` returns the message that is shown when it is done."""
    # Leave by an exception, so that half-written files are cleared away.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        message = work(Publisher(job, job_id))
    except CuratorError as error:
        job.publish(Status(job_id, "failed", message=str(error)))
    except Exception as error:
        log = f"{job.project}/jobs/{job.kind}.log"
        message = f"Something went wrong ({error}). The details are in {log}."
        job.publish(Status(job_id, "failed", message=message))
        raise
    else:
        job.publish(Status(job_id, "done", message=message))
