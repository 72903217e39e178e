import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from wayhawk.aircraft.cores import real_time

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's scheduler")


def policy():
    return os.sched_getscheduler(0) & ~os.SCHED_RESET_ON_FORK


def test_only_the_control_thread_is_raised_and_only_for_a_while():
    with real_time() as granted, ThreadPoolExecutor(1) as worker:
        assert policy() == (os.SCHED_FIFO if granted else os.SCHED_OTHER)
        assert worker.submit(policy).result() == os.SCHED_OTHER
    assert policy() == os.SCHED_OTHER


def test_a_user_without_the_right_flies_at_ordinary_priority(monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "sched_setscheduler", refuse)
    with real_time() as granted:
        assert not granted
