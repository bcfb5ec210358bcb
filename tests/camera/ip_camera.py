"""A camera on loopback, behind a password. Over HTTP, the path says which make's habits it has.

/snapshot   one JPEG a request          /chunked    the same without a length, as an ESP32 sends it
/tasmota    no boundary at the start    /unsized    a stream whose parts state no length
/video      MPEG-TS                     /page       HTML; any other path is a regular MJPEG stream
"""

import base64
import hashlib
import io
import socketserver
import ssl
import struct
import threading
import time
from contextlib import suppress
from itertools import count
from urllib.request import parse_http_list, parse_keqv_list

import av
import cv2
import numpy as np

FPS = 20
SDP = b"v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=x\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=control:track\r\n"


class IpCamera(socketserver.ThreadingTCPServer):
    """Set `state` to "up", "down" (it hangs up) or "stalled" (it stays silent), and `size` as you like."""

    daemon_threads = True

    def __init__(self, password, digest=False, certificate=None):
        """`certificate` is the files of a certificate and its key, for TLS."""
        super().__init__(("127.0.0.1", 0), Session)
        self.password, self.digest, self.requests = password, digest, 0
        if certificate:
            (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*certificate)
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.state, self.size, self.port = "up", (320, 240), self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.state = "down"
        self.shutdown()
        self.server_close()

    def admits(self, method, authorisation):
        scheme, _, proof = authorisation.partition(" ")
        if not self.digest:
            return (scheme, proof) == ("Basic", base64.b64encode(f"admin:{self.password}".encode()).decode())
        if scheme != "Digest":
            return False
        given = parse_keqv_list(parse_http_list(proof))
        secret, request = md5("admin", "camera", self.password), md5(method, given["uri"])
        return given["response"] == md5(secret, "once", given["nc"], given["cnonce"], "auth", request)

    def jpegs(self):
        while self.state != "down":
            if self.state == "up":
                picture = np.full((*self.size[::-1], 3), (40, 120, 200), np.uint8)
                yield cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
            time.sleep(1 / FPS)


def md5(*words):
    return hashlib.md5(":".join(words).encode()).hexdigest()


def mpeg_ts(jpeg):
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    with av.open(file := io.BytesIO(), "w", "mpegts") as container:
        stream = container.add_stream("mpeg2video", 25, width=picture.shape[1], height=picture.shape[0])
        for frame in [*(av.VideoFrame.from_ndarray(picture, "bgr24") for _ in range(30)), None]:
            container.mux(stream.encode(frame))
    return file.getvalue()


class Session(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            while self.server.state != "down" and (request := self.rfile.readline().decode().split()):
                lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                headers = dict(line.split(": ", 1) for line in lines)
                if not self.answer(*request, headers):
                    return

    def answer(self, method, path, protocol, headers):
        def reply(status, *lines, body=b""):
            head = [f"{protocol} {status}", f"CSeq: {headers.get('CSeq', 0)}", *lines, "", ""]
            self.wfile.write("\r\n".join(head).encode() + body)

        self.server.requests += 1
        if not self.server.admits(method, headers.get("Authorization", "")):
            scheme = 'Digest nonce="once", qop="auth",' if self.server.digest else "Basic"
            reply("401 Unauthorized", f'WWW-Authenticate: {scheme} realm="camera"', "Content-Length: 0")
        elif method == "GET":
            self.send_http(path, reply)
        elif method == "DESCRIBE":
            reply("200 OK", "Content-Type: application/sdp", f"Content-Length: {len(SDP)}", body=SDP)
        else:
            reply("200 OK", "Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
            if method == "PLAY":
                self.send_rtp()
        return method not in ("GET", "PLAY")

    def send_http(self, path, reply):
        jpeg = next(self.server.jpegs(), b"")
        if path == "/chunked":
            body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(jpeg), jpeg)
            reply("200 OK", "Content-Type: image/jpeg", "Transfer-Encoding: chunked", body=body)
        elif kind := {"/snapshot": "image/jpeg", "/page": "text/html", "/video": "video/mp2t"}.get(path):
            body = mpeg_ts(jpeg) if path == "/video" else jpeg
            reply("200 OK", f"Content-Type: {kind}", f"Content-Length: {len(body)}", body=body)
        else:
            reply("200 OK", "Content-Type: multipart/x-mixed-replace; boundary=frame")
            for number, jpeg in enumerate(self.server.jpegs()):
                boundary = "" if (path, number) == ("/tasmota", 0) else "--frame\r\n"
                length = "" if path == "/unsized" else f"Content-Length: {len(jpeg)}\r\n"
                head = f"{boundary}Content-Type: image/jpeg\r\n{length}\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")

    def send_rtp(self):
        """Send each picture as one packet of RFC 2435."""
        for number, jpeg in zip(count(), self.server.jpegs()):
            width, height = self.server.size
            scan = jpeg[jpeg.index(b"\xff\xda") + 14 :]
            rtp = struct.pack("!BBHII", 0x80, 0x80 | 26, number % 2**16, number * 90_000 // FPS, 1)
            packet = rtp + struct.pack("!IBBBB", 0, 1, 80, width // 8, height // 8) + scan
            self.wfile.write(struct.pack("!cBH", b"$", 0, len(packet)) + packet)
