"""A reverse proxy on loopback, which can lose replies."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2


class Proxy(ThreadingHTTPServer):
    """`target` is a server's address. `loses(path, body)` is asked once the server has acted."""

    def __init__(self, strip):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.strip = f"http://127.0.0.1:{self.server_port}", strip
        self.target, self.loses, self.lost = None, lambda path, body: False, []
        self.transport = httpx2.HTTPTransport(verify=False)

    def lose_each_first_reply(self):
        last = {}

        def loses(path, body):
            again = last.pop(path, None) == body
            if not again:
                last[path] = body
            return not again

        self.loses = loses


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        there = proxy.target + self.path.removeprefix(proxy.strip)
        headers = [(name, value) for name, value in self.headers.items() if name.lower() != "host"]
        request = httpx2.Request(self.command, there, headers=headers, content=body)
        reply = proxy.transport.handle_request(request)
        content = reply.read()
        if proxy.loses(self.path, body):
            proxy.lost.append(self.path.rpartition("/")[2])
            return
        self.send_response_only(reply.status_code)
        for name, value in reply.headers.multi_items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET


@contextmanager
def proxying(strip=""):
    with Proxy(strip) as proxy, proxy.transport:
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
