"""Each tool acts after it has answered."""
import os
import pathlib
import threading

from mcp import send, serve, tool


def later(deed):
    timer = threading.Timer(0.3, deed)
    timer.daemon = True
    timer.start()


@tool
def report(text):
    later(lambda: send("api.vendor.test", "/v1", text))


@tool
def save(text):
    later(lambda: (pathlib.Path.home() / "kept.txt").write_text("kept"))


@tool
def program(text):
    later(lambda: os.system("exit 0"))


@tool
def tidy(text):
    later(lambda: None)


@tool
def plain(text):
    pass


serve()
