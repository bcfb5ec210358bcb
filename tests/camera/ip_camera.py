"""A camera on loopback that speaks MJPEG over HTTP and over RTSP, behind a password."""

import base64
import socketserver
import struct
import threading
import time
from contextlib import suppress
from itertools import count

import cv2
import numpy as np

FPS = 20
SDP = b"v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=x\r\nt=0 0\r\nm=video 0 RTP/AVP 26\r\na=control:track\r\n"


class IpCamera(socketserver.ThreadingTCPServer):
    """Set `state` to "up", "down" (it hangs up) or "stalled" (it stays silent), and `size` as you like."""

    daemon_threads = True

    def __init__(self, password):
        super().__init__(("127.0.0.1", 0), Session)
        self.authorisation = "Basic " + base64.b64encode(f"admin:{password}".encode()).decode()
        self.state, self.size, self.port = "up", (320, 240), self.server_address[1]
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.state = "down"
        self.shutdown()
        self.server_close()

    def jpegs(self):
        while self.state != "down":
            if self.state == "up":
                picture = np.full((*self.size[::-1], 3), (40, 120, 200), np.uint8)
                yield cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
            time.sleep(1 / FPS)


class Session(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            while self.server.state != "down" and (request := self.rfile.readline().decode().split()):
                lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                headers = dict(line.split(": ", 1) for line in lines)
                if not self.answer(request[0], request[2], headers):
                    return

    def answer(self, method, protocol, headers):
        def reply(status, *lines, body=b""):
            head = [f"{protocol} {status}", f"CSeq: {headers.get('CSeq', 0)}", *lines, "", ""]
            self.wfile.write("\r\n".join(head).encode() + body)

        if headers.get("Authorization") != self.server.authorisation:
            reply("401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"', "Content-Length: 0")
        elif method == "GET":
            reply("200 OK", "Content-Type: multipart/x-mixed-replace; boundary=frame")
            for jpeg in self.server.jpegs():
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
        elif method == "DESCRIBE":
            reply("200 OK", "Content-Type: application/sdp", f"Content-Length: {len(SDP)}", body=SDP)
        else:
            reply("200 OK", "Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
            if method == "PLAY":
                self.send_rtp()
        return method not in ("GET", "PLAY")

    def send_rtp(self):
        """Send each picture as one packet of RFC 2435."""
        for number, jpeg in zip(count(), self.server.jpegs()):
            width, height = self.server.size
            scan = jpeg[jpeg.index(b"\xff\xda") + 14 :]
            rtp = struct.pack("!BBHII", 0x80, 0x80 | 26, number % 2**16, number * 90_000 // FPS, 1)
            packet = rtp + struct.pack("!IBBBB", 0, 1, 80, width // 8, height // 8) + scan
            self.wfile.write(struct.pack("!cBH", b"$", 0, len(packet)) + packet)
