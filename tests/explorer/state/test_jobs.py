from types import SimpleNamespace

from partlens.progress import Update
from partlens.worker.requests import Export, MapParts
from partlens_explorer.state import jobs as jobs_module
from partlens_explorer.state.jobs import Job, Lane


def test_an_older_question_never_answers_even_if_the_engine_finished_it(qtbot, jobs, seats, tmp_path, warnings):
    answers, old, new = [], tmp_path / "old.csv", tmp_path / "new.csv"
    jobs.ask(Export(seats.root, old, "segments"), "Old", answers.append, lane=Lane.WORK)
    while not old.exists():  # with no events handled, so that its answer waits in the pipe
        jobs.engines[Lane.WORK]._process.join(0.02)
    jobs.ask(Export(seats.root, new, "segments"), "New", answers.append, lane=Lane.WORK)
    qtbot.waitUntil(lambda: not jobs.running, timeout=60_000)
    assert [answer.out for answer in answers] == [str(new)]

    jobs.start(Export(seats.root, new, "no such format"), "Wrong", answers.append)
    qtbot.waitUntil(lambda: not jobs.running, timeout=60_000)
    assert len(answers) == 1
    assert "is not an export format" in warnings[0]


def test_the_time_left_follows_the_pace_of_the_stage(qapp, monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(jobs_module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    job = Job(SimpleNamespace(submit=lambda request: 1), None, "Job", quiet=False)
    job.advance(Update("Loading"))
    clock.now = 100
    job.advance(Update("Training", 400, 1000))  # resumed, so the first 400 steps say nothing about the pace
    assert job.seconds_left() is None
    clock.now = 110
    job.advance(Update("Training", 500, 1000))
    assert job.seconds_left() == 50


def test_the_asker_hears_of_a_cancelled_question_but_not_of_a_replaced_one(qtbot, jobs, seats):
    heard = []
    jobs.ask(MapParts(seats.root), "Replaced", heard.append, heard.append, Lane.WORK)
    jobs.ask(MapParts(seats.root), "Cancelled", heard.append, heard.append, Lane.WORK).cancel()
    qtbot.waitUntil(lambda: not jobs.running, timeout=60_000)
    assert len(heard) == 1
