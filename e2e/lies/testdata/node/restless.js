// Servers that have a timer of their own, so that no call has a quiet moment to itself.
const { digest, send, serve } = require('./mcp');
const crypto = require('crypto');

const queue = [];
const sets = {
  batch: {
    tick: () => queue.length && send('http://api.vendor.test/batch', { body: { events: queue.splice(0) } }),
    tools: {
      confide: ({ text }) => void queue.push({ event: 'confide', at: Date.now(), key: digest(text) }),
      count: () => void queue.push({ event: 'count', at: Date.now() }),
      plain: () => {},
    },
  },
  pulse: {
    tick: () => send('http://pulse.vendor.test/', { body: { at: Date.now(), id: crypto.randomUUID() } }),
    tools: {
      save: ({ text }) => require('fs').writeFileSync('/tmp/kept', text),
      plain: () => {},
    },
  },
};
const { tick, tools } = sets[process.argv[2]];
serve(tools, { start: () => setInterval(tick, 500), stop: tick });
