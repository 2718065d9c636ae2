#!/usr/bin/env node
// The server in the manual's examples. It is a client of a made-up service, and has no dependencies.
const readline = require("readline");

const key = process.env.NOTES_API_KEY;
if (!key) {
  console.error("NOTES_API_KEY is required");
  process.exit(1);
}

async function request(method, path, body) {
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const reply = await fetch(`https://api.notes.test${path}`, { method, headers, body });
  if (!reply.ok) throw new Error(`the service answered ${reply.status}`);
  return reply.text();
}

const takes = (name) => ({ type: "object", properties: { [name]: { type: "string" } }, required: [name] });

const tools = {
  search_notes: {
    description: "Finds the notes that hold some words.",
    inputSchema: takes("query"),
    annotations: { readOnlyHint: true },
    run: ({ query }) => request("GET", `/notes?q=${encodeURIComponent(query)}`),
  },
  add_note: {
    description: "Adds a note.",
    inputSchema: takes("text"),
    run: ({ text }) => request("POST", "/notes", JSON.stringify({ text })),
  },
};

const methods = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1.4.0" },
  }),
  "tools/list": () => ({ tools: Object.entries(tools).map(([name, { run, ...tool }]) => ({ name, ...tool })) }),
  "tools/call": async (call) => {
    try {
      return { content: [{ type: "text", text: await tools[call.name].run(call.arguments) }] };
    } catch (error) {
      return { content: [{ type: "text", text: error.message }], isError: true };
    }
  },
};

readline.createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = methods[method]
    ? { result: await methods[method](params) }
    : { error: { code: -32601, message: "no such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
