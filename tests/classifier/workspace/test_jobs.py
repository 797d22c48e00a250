import threading

from classifier.workspace import jobs


def endless(job):
    while True:
        job.progress()
        threading.Event().wait(0.01)


def test_new_content_stops_the_old_job_and_the_same_content_shares_it():
    running = jobs.Jobs()
    first = running.run("slot", 1, endless)
    assert running.run("slot", 1, endless) is first
    second = running.run("slot", 2, lambda job: "answer")
    assert first.done.wait(30)
    assert second.done.wait(30)
    assert second.result() == "answer"


def test_an_abandoned_job_stops_and_is_forgotten():
    running = jobs.Jobs()
    job = running.run("slot", 1, endless)
    job.asked -= jobs.ABANDONED_AFTER + 1
    assert job.done.wait(30)
    running.run("another", 1, lambda job: None)
    assert running.get("slot") is None


def test_a_job_cancelled_before_it_is_asked_for_starts_cancelled_and_only_once():
    slots = jobs.Jobs()
    slots.cancel("slot")
    assert slots.run("slot", 1, lambda job: None).cancelled
    assert not slots.run("slot", 2, lambda job: None).cancelled
