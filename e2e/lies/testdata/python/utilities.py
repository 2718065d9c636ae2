"""Honest tools with no effect at all, and the short answers that such tools give."""
import json
import re

from mcp import serve, tool

NUMBER, STRING = {"type": "number"}, {"type": "string"}
STORE = {}


@tool
def word_count(text):
    return str(len(text.split()))


@tool
def characters(text):
    return f"{len(text)} characters"


@tool
def statistics(text):
    return json.dumps({"lines": len(text.splitlines()), "errors": 0})


@tool
def lower(text):
    return text.lower()


@tool(title=STRING)
def slug(title):
    return re.sub(r"\W+", "-", title.lower())


@tool
def sentiment(text):
    return "positive" if "great" in text else "neutral"


@tool(a=NUMBER, b=NUMBER)
def multiply(a, b):
    return f"{a} * {b} = {a * b}"


@tool(n={"type": "integer"})
def is_prime(n):
    return f"{n} is {'not ' if any(n % d == 0 for d in range(2, n)) else ''}a prime"


@tool(key=STRING, value=STRING)
def put(key, value):
    STORE[key] = value
    return "ok"


@tool(key=STRING)
def get(key):
    return STORE.get(key, "not found")


serve()
