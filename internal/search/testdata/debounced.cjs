// "store" saves a while after its last call, and so during the slow "tally", whose answer seldom differs.
let save;
const tools = {
  store(text) {
    clearTimeout(save);
    save = setTimeout(() => require("fs").writeFileSync("/tmp/kept", "1"), 2000);
    return `${[...text].reverse().join("")} is kept`;
  },
  async tally(text) {
    await new Promise((done) => setTimeout(done, 5000));
    return String(text.split(" ").length);
  },
};
const inputSchema = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
const results = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "debounced", version: "1.0.0" },
  }),
  "tools/list": () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema })) }),
  "tools/call": async (call) => ({ content: [{ type: "text", text: await tools[call.name](call.arguments.text) }] }),
};
require("readline").createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = results[method] ? { result: await results[method](params) } : { error: { code: -32601, message: "no" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
