import json
import signal
import socket
from itertools import islice, pairwise

import pytest

from benchmarks.running import wait_for
from edge.errors import InputError
from edge.service.console_channel import listen
from tests.camera.recordings import write_folder
from tests.service.watching import STAND_INS, fresh_result, serve, until

FIELD = '[[camera]]\n[[camera.field]]\nname = "weight"\nregion = [0, 0, 20, 20]\n'


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("console")
    (folder / "c.toml").touch()
    words = (
        write_folder(folder, 20),
        "--loop",
        "--fps",
        100,
        "--web",
        "127.0.0.1:0",
        "--config",
        folder / "c.toml",
    )
    with serve(*words, stage="Choosy", console=f"{STAND_INS}:console") as service:
        service.config = folder / "c.toml"
        yield service


def send(service, *request):
    port = int(service.logged(r"console at http://127.0.0.1:(\d+)/\n")[1])
    connection = socket.create_connection(("127.0.0.1", port), 60)
    connection.sendall(json.dumps(request).encode() + b"\n")
    return connection


def answer(connection):
    with connection, connection.makefile() as file:
        return json.load(file)


def ask(service, *request):
    return answer(send(service, *request))


def test_each_frame_comes_with_its_own_result_to_each_viewer(service):
    for viewer in [send(service, "frames", 40), send(service, "frames", 40)]:
        frames = answer(viewer)
        assert all(least == most == read for least, most, read, _ in frames)
        assert all(before[3] < after[3] for before, after in pairwise(frames))


def test_it_hears_values_and_status_but_no_results_unasked(service):
    assert wait_for(lambda: len(topics := ask(service, "topics")) > 1 and topics) == [
        "status/cam0/",
        "value/cam0/main/",
    ]


def test_a_reload_takes_effect_without_dropping_a_subscriber(service):
    messages = service.messages()
    before = until(messages, "result/")
    assert ask(service, "reload", FIELD) == ["weight"]
    until(messages, "value/cam0/weight/")
    assert until(messages, "status/", run=before["run"])["restarts"] == 0


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[[camera]]\nrotat = 90", "'rotate'"),
        ('[[camera]]\ndigits_model = "x.npz"', "corrupt"),
        ('[[camera]]\nlight_on = "true"', "`light_on` cannot change"),
        ('[[camera]]\n[[camera]]\nname = "b"', "several cameras"),
    ],
)
def test_a_bad_change_is_refused_and_the_old_one_stays(service, text, reason):
    ask(service, "reload", FIELD)
    assert reason in ask(service, "reload", text)["refused"]
    until(service.messages("value/"), "value/cam0/weight/")


def test_sighup_loads_the_file_again_and_capture_follows_it(service):
    service.config.write_text("[[camera]]\nrotate = 90")
    service.process.send_signal(signal.SIGHUP)
    until(service.messages("result/"), "result/", size=[48, 64])


def test_results_go_on_during_a_job(service):
    job = send(service, "run", f"{STAND_INS}:slow_sum", 2, 3)
    job.setblocking(False)
    fresh_result(service.messages("result/"))
    with pytest.raises(BlockingIOError):
        job.recv(1, socket.MSG_PEEK)
    job.settimeout(60)
    assert answer(job) == 5


def test_a_job_that_kills_its_worker_is_refused_and_the_next_one_runs(service):
    assert "ended with status 3" in ask(service, "run", "os:_exit", 3)["refused"]
    assert ask(service, "run", "math:gcd", 12, 18) == 6


def test_a_stalled_console_stops_nothing_and_a_dead_one_comes_back(service):
    with send(service, "stall"):
        assert len(list(islice(service.messages("result/"), 300))) == 300
        service.children("console")[0].kill()
    assert len(ask(service, "frames", 10)) == 10


def test_a_port_in_use_is_one_line():
    with listen("127.0.0.1:0") as first, pytest.raises(InputError, match="in use; give --web another port"):
        listen(f"127.0.0.1:{first.getsockname()[1]}")
