import hashlib
import io
import ssl
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from camera import tls
from camera.errors import SourceError
from camera.mjpeg import JpegSplitter
from tests.camera.ip_camera import IpCamera
from tests.camera.taking import take

SECURE = [("https", "snapshot"), ("https", "live"), ("https", "video"), ("rtsps", "live")]


def shows_the_scene(frames):
    return all(np.abs(frame.picture.astype(int) - (40, 120, 200)).max() < 8 for frame in frames)


def self_signed(folder, name):
    """Return a certificate and its key, made out to another name than the address, as cameras' are."""
    files = folder / f"{name}.pem", folder / f"{name}.key"
    request = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
    subprocess.run([*request.split(), "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    return files


def fingerprint(files):
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(files[0].read_text())).hexdigest()


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
@pytest.mark.parametrize("password", ["plain", "p@ss/w#r?d:+ %"])
def test_a_stream_takes_a_password_as_people_paste_it(scheme, password, monkeypatch):
    monkeypatch.setenv("SECRET", password)
    with IpCamera(password) as camera:
        for typed in (password, "${SECRET}"):
            frame = take(1, f"{scheme}://admin:{typed}@127.0.0.1:{camera.port}/live")[0]
            assert shows_the_scene([frame])


@pytest.mark.parametrize("scheme", ["http", "rtsp"])
def test_a_wrong_password_is_not_shown(scheme, capfd):
    with IpCamera("right") as camera, pytest.raises(SourceError, match="password") as error:
        take(1, f"{scheme}://admin:hunter2%@127.0.0.1:{camera.port}/live?pwd=hunter2")
    assert "hunter2" not in str(error.value) + "".join(capfd.readouterr())


@pytest.mark.parametrize("digest", [False, True])
@pytest.mark.parametrize("path", ["snapshot", "chunked", "tasmota", "unsized", "video", "Zähler 1?a=b"])
def test_each_way_of_sending_pictures_over_http_is_read(path, digest):
    with IpCamera("pw", digest) as camera:
        frames = take(
            7, f"http://admin:pw@127.0.0.1:{camera.port}/{path}", fps=None if path == "video" else 50
        )
    assert len(frames) == 7
    assert shows_the_scene(frames)


def test_a_camera_is_polled_no_faster_than_asked():
    with IpCamera("pw") as camera:
        frames = take(3, f"http://admin:pw@127.0.0.1:{camera.port}/snapshot", fps=4)
        assert camera.requests <= 2 * (1 + (frames[-1].seconds - frames[0].seconds) * 4 + 2)


def test_a_web_page_and_a_closed_port_are_named():
    with IpCamera("pw") as camera, pytest.raises(SourceError, match="gives a web page"):
        take(1, f"http://admin:pw@127.0.0.1:{camera.port}/page")
    with pytest.raises(SourceError, match="Connection refused"):
        take(1, f"http://admin:pw@127.0.0.1:{camera.port}/page")


@pytest.mark.parametrize("rest", ["127.0.0.1:99999/", "127.0.0.1:x/", "[::1/", "/"])
def test_a_bad_address_is_one_line_without_its_secrets(rest):
    with pytest.raises(SourceError, match="address") as error:
        take(1, f"http://admin:hunter2@{rest}?pwd=hunter2")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(("scheme", "path"), SECURE)
def test_a_self_signed_certificate_is_named_and_can_be_trusted(tmp_path, scheme, path):
    own, other = self_signed(tmp_path, "camera"), self_signed(tmp_path, "other")
    with IpCamera("pw", certificate=own) as camera:
        url, advice = (
            f"{scheme}://admin:pw@127.0.0.1:{camera.port}/{path}",
            f'certificate = "{fingerprint(own)}"',
        )
        with pytest.raises(SourceError, match=f"self-signed certificate.*{advice}"):
            take(1, url)
        with pytest.raises(SourceError, match="not the one that `certificate` names"):
            take(1, url, certificate=fingerprint(other))
        assert camera.requests == 0
        as_browsers_show_it = bytes.fromhex(fingerprint(own)).hex(":").upper()
        assert shows_the_scene(take(2, url, certificate=as_browsers_show_it))


@pytest.mark.parametrize(("scheme", "path"), SECURE)
def test_a_certificate_that_the_system_trusts_needs_no_setting(tmp_path, monkeypatch, scheme, path):
    own = self_signed(tmp_path, "localhost")
    monkeypatch.setenv("SSL_CERT_FILE", str(own[0]))
    monkeypatch.setattr(tls, "context", tls.context.__wrapped__)
    with IpCamera("pw", certificate=own) as camera:
        assert shows_the_scene(take(2, f"{scheme}://admin:pw@localhost:{camera.port}/{path}"))


def jpeg(seed, **options):
    noise = np.random.default_rng(seed).integers(0, 256, (16, 16, 3), np.uint8)
    Image.fromarray(noise).save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


@given(st.integers(1, 3000), st.sampled_from([b"", b"\r\n--x\r\nContent-Length: 1\r\n\r\n", b"\xff"]))
def test_jpegs_are_found_whatever_lies_between_them_and_however_they_arrive(size, between):
    whole = [jpeg(1), jpeg(2, comment=jpeg(3)), jpeg(4, progressive=True), jpeg(5, restart_marker_blocks=1)]
    stream = between.join([jpeg(6)[-50:], whole[0], jpeg(7)[:-50], *whole[1:]])
    splitter = JpegSplitter()
    assert [
        one for at in range(0, len(stream), size) for one in splitter.feed(stream[at : at + size])
    ] == whole
