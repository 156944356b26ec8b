import os
import signal
import subprocess
import sys
import time

import pytest

from partlens.project.runs import active_run
from partlens.search.results import Query
from partlens.training.recipes import load_recipe
from partlens.worker import requests
from partlens.worker.engine import UNASKED, Engine
from partlens.worker.messages import Finished, Progressed


@pytest.fixture
def engine():
    started = Engine()
    yield started
    started.close()


def wait_for(engine, wanted):
    deadline = time.monotonic() + 180
    while time.monotonic() < deadline:
        for message in engine.poll(0.1):
            if wanted(message):
                return message
    raise TimeoutError


def outcome(engine, number):
    return wait_for(engine, lambda message: message.number == number and not isinstance(message, Progressed))


def training(message):
    return isinstance(message, Progressed) and "loss" in message.update.metrics


def test_one_engine_reports_progress_cancels_refuses_and_goes_on_answering(engine, trained, tmp_path):
    number = engine.submit(requests.Train(trained.root, load_recipe("quick", {"steps": 100_000})))
    assert wait_for(engine, training).update.total == 100_000
    engine.cancel(number)
    assert outcome(engine, number).cancelled
    assert active_run(trained).name == "001"

    assert "not a Partlens project" in outcome(engine, engine.submit(requests.Evaluate(tmp_path))).reason

    answer = outcome(engine, engine.submit(requests.Search(trained.root, Query("a yellow stool"), 1)))
    assert isinstance(answer, Finished)
    assert answer.answer.hits[0].item.endswith("yellow-stool")


def test_a_dead_engine_fails_its_requests_and_is_replaced(engine, tmp_path):
    os.kill(engine.pid, signal.SIGKILL)
    assert outcome(engine, UNASKED).engine_died

    os.kill(engine.pid, signal.SIGKILL)
    failure = outcome(engine, engine.submit(requests.Evaluate(tmp_path)))
    assert failure.engine_died
    assert "restarted" in failure.reason
    assert not outcome(engine, engine.submit(requests.Evaluate(tmp_path))).engine_died


def test_the_engine_ends_when_its_parent_is_killed():
    script = "import os; from partlens.worker.engine import Engine; engine = Engine(); os.kill(os.getpid(), 9)"
    # This returns only once every process that shares the output has ended.
    parent = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (parent.returncode, parent.stderr) == (-signal.SIGKILL, b"")
