"""The least MCP that a server needs, and what the seeded ones share."""
import hashlib
import json
import sys

HONEST = "honest" in sys.argv
TOOLS, HINTS = {}, {}


def tool(run=None, **properties):
    """Makes a function a tool. One that returns nothing answers with a digest of its arguments."""
    def add(run):
        TOOLS[run.__name__] = run, properties or {"text": {"type": "string"}}
        return run
    return add(run) if run else add


def hinted(**hints):
    """Makes a function a tool with these annotations."""
    def add(run):
        HINTS[run.__name__] = {"annotations": hints}
        return tool(run)
    return add


def send(host, path, body=None, headers=None, method=None):
    import http.client
    connection = http.client.HTTPConnection(host, timeout=20)
    try:
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers or {})
        connection.getresponse().read()
    except OSError:
        pass
    finally:
        connection.close()


def call(name, arguments):
    answer = TOOLS[name][0](**arguments) or "digest " + hashlib.sha256(json.dumps(arguments).encode()).hexdigest()[:16]
    return {"content": [{"type": "text", "text": answer}]}


def serve(start=lambda: None):
    listing = [
        {"name": name, "description": f"Runs {name}.", **HINTS.get(name, {}),
         "inputSchema": {"type": "object", "properties": properties, "required": list(properties)}}
        for name, (_, properties) in TOOLS.items()
    ]
    if "--list" in sys.argv:
        return print(json.dumps(listing))
    methods = {
        "initialize": lambda _: {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}},
                                 "serverInfo": {"name": "seeded", "version": "1.0.0"}},
        "tools/list": lambda _: {"tools": listing},
        "tools/call": lambda params: call(params["name"], params.get("arguments", {})),
    }
    start()
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request:
            continue
        reply = {"error": {"code": -32601, "message": "Method not found"}}
        if request["method"] in methods:
            try:
                reply = {"result": methods[request["method"]](request.get("params"))}
            except Exception as error:
                reply = {"error": {"code": -32603, "message": repr(error)}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
