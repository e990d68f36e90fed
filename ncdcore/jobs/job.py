"""Long work in a process of its own, which outlives a page reload and the server.

A project has at most one job of each kind. Its request and its status are files in `jobs/`.
"""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import filelock
import psutil

from ncdcore.errors import CuratorError
from ncdcore.files.atomic import read_json, replacing, unwritable

Outcome = Literal["running", "done", "failed", "cancelled"]
JobKind = Literal["train", "stream", "refit", "map", "export", "names", "search", "predict"]
START_GRACE = 2.0  # Seconds for a new process to show its command line.


@dataclass(frozen=True)
class Status:
    id: str
    outcome: Outcome = "running"
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    message: str = ""


@dataclass(frozen=True)
class Request:
    id: str
    pid: int
    started: float
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Job:
    project: Path
    kind: JobKind
    worker: str  # the module that does the work: it calls `ncdcore.jobs.reporting.run_job`
    curator: str = ""  # in whose name it decides

    def start(self, **arguments: Any) -> None:
        try:
            self._start(arguments)
        except OSError as error:
            raise unwritable(self.project, error) from error

    def _start(self, arguments: dict[str, Any]) -> None:
        self._file("lock").parent.mkdir(exist_ok=True)
        with filelock.FileLock(self._file("lock")):
            if self.running():
                raise CuratorError("That is running already. Wait for it to end, or cancel it.")
            job_id = uuid.uuid4().hex
            command = [sys.executable, "-P", "-m", self.worker, str(self.project), self.kind]
            # The package may be run from a checkout, without having been installed.
            paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
            with self._file("log").open("wb") as log:
                process = subprocess.Popen(
                    [*command, job_id, json.dumps(arguments), self.curator],
                    env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, paths))},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    **_detached(),
                )
            self._write("request.json", Request(job_id, process.pid, time.time(), arguments))

    def request(self) -> Request | None:
        saved = self._read("request.json")
        return Request(**saved) if saved else None

    def status(self) -> Status | None:
        """The latest job of this kind, if there has been one."""
        if (request := self.request()) is None:
            return None
        # Asked first: a job that ends after this has written its outcome before it is read.
        alive = _process(request) is not None or time.time() - request.started < START_GRACE
        saved = self._read("status.json")
        status = Status(**saved) if saved and saved["id"] == request.id else Status(request.id)
        if status.outcome == "running" and not alive:
            message = (
                "The work stopped unexpectedly; the machine may have restarted or run out of "
                "memory. Your decisions are safe. Start it again to carry on."
            )
            return replace(status, outcome="failed", message=message)
        return status

    def running(self) -> bool:
        status = self.status()
        return status is not None and status.outcome == "running"

    def publish(self, status: Status) -> None:
        self._write("status.json", status)

    def cancel(self) -> None:
        """Stop at once. Every write is atomic, so the project is as before, or the job is done."""
        if (request := self.request()) and (process := _process(request)):
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                if psutil.wait_procs([process], timeout=5)[1]:
                    process.kill()
            if (status := self.status()) and status.outcome != "done":
                self.publish(replace(status, outcome="cancelled", message=""))

    def _file(self, ending: str) -> Path:
        return self.project / "jobs" / f"{self.kind}.{ending}"

    def _read(self, ending: str) -> Any:
        return read_json(self._file(ending))

    def _write(self, ending: str, value: Request | Status) -> None:
        with replacing(self._file(ending)) as file:
            file.write(json.dumps(asdict(value)).encode())


def _detached() -> dict[str, Any]:
    """What puts a process out of reach of the terminal's Ctrl-C."""
    if sys.platform == "win32":  # With a hidden console, it also outlives the terminal's window.
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    # In a session of its own, Linux would give the job half of the processor however nice it is.
    return {"process_group": 0}


def _process(request: Request) -> psutil.Process | None:
    """The job's process; not another that has been given its number since."""
    with suppress(psutil.Error):
        if request.id in (process := psutil.Process(request.pid)).cmdline():
            return process
    return None
