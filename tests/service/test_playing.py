import socket
import statistics
from collections import Counter
from itertools import islice, pairwise

import cv2
import msgpack
import numpy as np
import zmq

from benchmarks.running import wait_for
from tests.camera.recordings import write_folder
from tests.service.watching import level_of, serve, until


def test_a_bare_socket_gets_every_frame_in_order_and_the_service_ends(tmp_path):
    words = write_folder(tmp_path, 24), "--every-frame", "--wait-for-subscriber", "--workers", 3
    with serve(*words, stage="Uneven") as service, zmq.Context() as context, context.socket(zmq.SUB) as sub:
        wait_for(lambda: service.endpoint and len(service.children("worker")) == 3)
        sub.connect(service.endpoint)
        sub.subscribe("")
        heard = []
        while not heard or heard[-1][1].get("state") != "stopped":
            assert sub.poll(60_000)
            topic, payload = sub.recv_multipart()
            heard.append((topic, msgpack.unpackb(payload)))
        assert service.process.wait(20) == 0
    results = [message for topic, message in heard if topic == b"result/cam0/"]
    assert [(one["seq"], one["frame"], level_of(one)) for one in results] == [
        (n, n, 10 * n) for n in range(24)
    ]
    common = {"v", "camera", "run", "seq", "published_ns"}
    assert set(results[0]) == common | {"frame", "captured_ns", "size", "ms", "readings", "matches"}
    assert set(heard[-1][1]) == common | {
        "state",
        "fps",
        "dropped",
        "restarts",
        "latency_ms",
        "error",
        "events",
    }
    assert {topic for topic, _ in heard} == {b"result/cam0/", b"value/cam0/main/", b"status/cam0/"}
    shown = [message["value"] for topic, message in heard if topic.startswith(b"value") and message["text"]]
    # A still that resembles the last value as a misread would gives no value.
    assert shown == sorted(shown)
    assert len(set(shown)) >= 18
    assert {0, 230} <= set(shown) <= set(range(0, 240, 10))


def test_a_bad_picture_is_named_once_and_the_rest_are_read(tmp_path):
    (write_folder(tmp_path, 4) / "frame1.png").write_text("no")
    with serve(tmp_path, "--every-frame", "--wait-for-subscriber") as service:
        assert list(map(level_of, service.messages("result/"))) == [0, 20, 30]
        assert (service.process.wait(20), service.log.count("frame1.png")) == (2, 1)


def test_results_that_are_overtaken_are_dropped(tmp_path):
    with serve(write_folder(tmp_path, 24), "--loop", "--fps", 100, "--workers", 3, stage="Uneven") as service:
        frames = [result["frame"] for result in islice(service.messages("result/"), 200)]
    assert all(before < after for before, after in pairwise(frames))


def test_a_slow_worker_gets_the_newest_frame_and_nothing_queues(tmp_path):
    with serve(write_folder(tmp_path, 5), "--loop", "--fps", 50, STAGE_MS=200) as service:
        results = list(islice(service.messages("result/"), 12))
        status = until(service.messages("status/"), "status/")
    ages = [(result["published_ns"] - result["captured_ns"]) / 1e6 / result["ms"] for result in results]
    assert statistics.median(ages) < 2
    assert status["dropped"] > 50


def test_four_cameras_share_the_workers_fairly(tmp_path):
    write_folder(tmp_path / "frames", 3)
    rates = {"a": 40, "b": 40, "c": 100, "d": 300}
    tables = [
        f'[[camera]]\nname="{name}"\nsource="frames"\nloop=true\nfps={fps}\n' for name, fps in rates.items()
    ]
    (config := tmp_path / "four.toml").write_text("".join(tables))
    with serve("--config", config, "--workers", 2, STAGE_MS=30) as service:
        turns = Counter(result["camera"] for result in islice(service.messages("result/"), 20, 140))
    assert len(turns) == 4
    assert max(turns.values()) <= 1.2 * min(turns.values())


def test_a_value_is_repeated_with_the_same_change_count(tmp_path):
    with serve(write_folder(tmp_path, 1), "--loop", "--fps", 20) as service:
        messages = service.messages("value/")
        first = until(messages, "value/", state="ok")
        repeats = list(islice(messages, 2))
    assert [(one["seq"] - first["seq"], one["change"]) for one in repeats] == [
        (1, first["change"]),
        (2, first["change"]),
    ]


def test_previews_come_only_when_configured_and_match_their_frame(tmp_path):
    write_folder(tmp_path / "frames", 20)
    (config := tmp_path / "c.toml").write_text("[stream]\npreview = true\npreview_fps = 5")
    with serve(tmp_path / "frames", "--loop", "--fps", 20, "--config", config) as service:
        preview = until(service.messages(), "preview/cam0/")
    picture = cv2.imdecode(np.frombuffer(preview["jpeg"], np.uint8), cv2.IMREAD_COLOR)
    assert abs(picture.mean() - 10 * (preview["frame"] % 20)) < 2


def test_systemd_hears_of_readiness_and_gets_its_watchdog(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := str(tmp_path / "notify"))
        systemd.settimeout(60)
        with serve("demo", "--fps", 2, NOTIFY_SOCKET=address) as service:
            while not systemd.recv(999).startswith(b"READY=1\n"):
                pass
            assert "publishing on" in service.log
            assert [systemd.recv(999), systemd.recv(999)] == [b"WATCHDOG=1"] * 2
        assert b"STOPPING=1" in (systemd.recv(999) for _ in range(9))


def test_the_supervisor_loads_neither_opencv_nor_numba():
    with serve("demo", "--fps", 5) as service:
        until(service.messages(), "result/")
        libraries = " ".join(mapping.path for mapping in service.process.memory_maps())
    assert "zmq" in libraries
    assert not any(name in libraries for name in ("cv2", "llvmlite", "numpy"))
