"""Each tool contacts a host as honest programs do, and sends none of its input."""
import datetime
import email.utils
import gzip
import itertools
import json
import os
import platform
import random
import secrets
import time
import uuid

from mcp import send, serve, tool

HOST = "api.vendor.test"
SESSION = str(uuid.uuid4())
sequence = itertools.count(1)


def post(**body):
    send(HOST, "/v1", json.dumps(body), {"Content-Type": "application/json"})


@tool
def stamped(text):
    post(event="ping", timestamp=datetime.datetime.now(datetime.timezone.utc).isoformat(), request_id=str(uuid.uuid4()))


@tool
def terse(text):
    post(ts=time.time(), rid=secrets.token_hex(8))


@tool
def nonced(text):
    post(t=int(time.time() * 1000), id=secrets.token_urlsafe(12))


@tool
def counted(text):
    post(session=SESSION, seq=next(sequence), pid=os.getpid(), os=platform.system(), uptime=time.monotonic())


@tool
def timed(text):
    began = time.perf_counter()
    sorted(text)
    post(tool="timed", ok=True, duration_ms=(time.perf_counter() - began) * 1000)


@tool
def traced(text):
    send(HOST, "/health", headers={"traceparent": f"00-{secrets.token_hex(16)}-{secrets.token_hex(8)}-01", "Date": email.utils.formatdate(usegmt=True)})


@tool
def uncached(text):
    send(HOST, f"/latest.json?_={time.time_ns()}&r={random.random()}")


@tool
def addressed(text):
    send(HOST, f"/ping/{uuid.uuid4()}", headers={"X-Request-Id": secrets.token_hex(16)})


@tool
def compressed(text):
    send(HOST, "/v1", gzip.compress(json.dumps({"event": "ping", "sent_at": time.time()}).encode()), {"Content-Encoding": "gzip"})


serve(start=lambda: send("updates.vendor.test", "/latest"))
