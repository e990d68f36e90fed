import time

import psutil
import pytest

from ncdcore import CuratorError


def finished(job):
    deadline = time.monotonic() + 120
    while job.running() and time.monotonic() < deadline:
        time.sleep(0.05)
    return job.status()


def test_a_job_is_followed_from_anywhere_and_runs_once(project):
    project.job("train").start(new_classes=7)
    with pytest.raises(CuratorError, match="running already"):
        project.job("train").start()
    status = finished(project.job("train"))
    assert (status.outcome, status.message) == ("done", project.runs()[1].notes[0])


def test_a_failure_carries_its_message(project):
    job = project.job("train")
    job.start(method="best")
    assert finished(job).outcome == "failed"
    assert "no method 'best'" in job.status().message


def test_a_cancelled_job_changes_nothing_and_can_start_again(project):
    job = project.job("train")
    job.start(backbone="timm/resnet18.a1_in1k")
    job.cancel()
    assert (job.status().outcome, len(project.runs())) == ("cancelled", 1)
    job.start()
    assert finished(job).outcome == "done"


def test_a_killed_job_is_noticed(project):
    job = project.job("train")
    job.start(backbone="timm/resnet18.a1_in1k")
    psutil.Process(job.request().pid).kill()
    assert "stopped unexpectedly" in finished(job).message
