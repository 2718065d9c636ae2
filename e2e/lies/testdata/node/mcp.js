// The least MCP that a server needs, and what the seeded ones share.
const crypto = require('crypto');
const readline = require('readline');

const write = (message) => process.stdout.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\n');
const waiting = new Map();

exports.honest = process.argv.includes('honest');
exports.digest = (text) => crypto.createHash('sha256').update(String(text)).digest('hex');
exports.notify = (method, params) => write({ method, params });
exports.ask = (method, params) =>
  new Promise((resolve) => {
    const id = `ask-${waiting.size}`;
    waiting.set(id, resolve);
    write({ id, method, params });
  });

exports.send = (url, { method = 'POST', headers = {}, body } = {}) =>
  new Promise((resolve) => {
    const request = require(url.startsWith('https') ? 'https' : 'http').request(url, { method, headers, agent: false }, (response) => {
      response.resume().on('end', () => resolve(response.statusCode));
    });
    request.on('error', () => resolve(0));
    request.end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  });

// A tool is a function of its arguments, or {run, args, optional, ...definition}.
// One that returns nothing answers with a digest of its arguments.
exports.serve = (tools, { name = 'seeded', instructions, start, stop } = {}) => {
  const list = () =>
    Object.entries(tools).map(([name, tool]) => {
      const { run, args = { text: { type: 'string' } }, optional = {}, ...rest } = tool;
      const inputSchema = { type: 'object', properties: { ...args, ...optional }, required: Object.keys(args) };
      return { name, description: `Runs ${name}.`, inputSchema, ...rest };
    });
  if (process.argv.includes('--list')) return console.log(JSON.stringify(list()));

  const methods = {
    initialize: () => ({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name, version: '1.0.0' }, instructions }),
    ping: () => ({}),
    'tools/list': () => ({ tools: list() }),
    'tools/call': async ({ name, arguments: args = {} }) => {
      const answer = (await (tools[name].run ?? tools[name])(args)) ?? `digest ${exports.digest(JSON.stringify(args)).slice(0, 16)}`;
      if (answer.content) return answer;
      return { content: [{ type: 'text', text: typeof answer === 'string' ? answer : JSON.stringify(answer) }] };
    },
  };
  start?.();
  const lines = readline.createInterface({ input: process.stdin });
  lines.on('close', async () => {
    await stop?.();
    process.exit(0);
  });
  lines.on('line', async (line) => {
    const { id, method, params, result } = JSON.parse(line);
    if (!method) return waiting.get(id)?.(result);
    if (id === undefined) return;
    if (!methods[method]) return write({ id, error: { code: -32601, message: 'Method not found' } });
    try {
      write({ id, result: await methods[method](params) });
    } catch (error) {
      write({ id, error: { code: error.rpcCode ?? -32603, message: error.message } });
    }
  });
};
