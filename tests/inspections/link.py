"""A bad mobile link between the browser and the test's server."""

import re
import socket
from collections import Counter
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

POSTED_ID = re.compile(rb"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
PORTAL = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 7\r\n\r\nWelcome"


class Link(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, server_port):
        super().__init__(("127.0.0.1", 0), Relay)
        self.server_port = server_port
        self.url = f"http://localhost:{self.server_address[1]}"
        self.is_down = False
        self.replies_to_drop = 0  # of each record's posts, after the server has dealt with them
        self.refused = None  # requests that begin so get no reply
        self.portal_on = None  # posts to this path never arrive, and get a Wi-Fi portal's page
        self.posts = Counter()
        Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()


class Relay(StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            self.wfile.write(self.reply())

    def reply(self):
        link, head = self.server, b""
        while (line := self.rfile.readline()).strip():
            head += b"" if line.lower().startswith(b"connection:") else line
        length = re.search(rb"(?i)content-length: (\d+)", head)
        body = self.rfile.read(int(length[1])) if length else b""
        if link.is_down or not head or (link.refused and head.startswith(link.refused)):
            return b""
        if link.portal_on and head.startswith(b"POST " + link.portal_on):
            return PORTAL
        with socket.create_connection(("127.0.0.1", link.server_port)) as server:
            server.sendall(head + b"Connection: close\r\n\r\n" + body)
            server.shutdown(socket.SHUT_WR)
            reply = server.makefile("rb").read()
        if head.startswith(b"POST /api/") and (posted := POSTED_ID.search(body)):
            link.posts[posted[0]] += 1
            if link.posts[posted[0]] <= link.replies_to_drop:
                return b""
        return reply.replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
