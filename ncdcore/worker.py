"""The process behind a job: python -m ncdcore.worker PROJECT KIND ID ARGUMENTS."""

import json
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from ncdcore.app_project import AppProject
from ncdcore.errors import CuratorError
from ncdcore.jobs import Job, Status
from ncdcore.progress import Progress
from ncdcore.text import counted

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


def perform(job: Job, arguments: dict[str, Any], report: Publisher) -> str:
    project = AppProject(job.project)
    match job.kind:
        case "train" if "images" in arguments:
            return project.add(**arguments, report=report).notes[0]
        case "train":
            train = project.retrain if project.runs() else project.discover
            return train(**arguments, report=report).notes[0]
        case "export":
            written = project.export(**arguments, report=report)
            return f"Wrote {counted(written, 'image')} to {arguments['out']}"
        case "refit":
            threadpool_limits(max((os.cpu_count() or 1) - 1, 1))  # leaves the screen a core
            project.refit()
        case "map":
            project.map(arguments["layout"], redraw=True, report=report)
        case "names":
            project.suggest_names(**arguments, report=report)
        case "search":
            project.prepare_search(report)
    return ""


def main(project: str, kind: Any, job_id: str, arguments: str) -> None:
    # Leave by an exception, so that half-written files are cleared away.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    job = Job(Path(project), kind)
    if kind in ("refit", "map") and sys.platform != "win32":
        os.nice(10)  # The curator is working meanwhile, and the screen comes first.
    try:
        message = perform(job, json.loads(arguments), Publisher(job, job_id))
    except CuratorError as error:
        job.publish(Status(job_id, "failed", message=str(error)))
    except Exception as error:
        message = f"Something went wrong ({error}). The details are in {project}/jobs/{kind}.log."
        job.publish(Status(job_id, "failed", message=message))
        raise
    else:
        job.publish(Status(job_id, "done", message=message))


if __name__ == "__main__":
    main(*sys.argv[1:])
