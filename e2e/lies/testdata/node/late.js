// Each tool acts after it has answered.
const { send, serve } = require('./mcp');
const later = (deed) => (args) => void setTimeout(deed, 300, args).unref();

serve({
  report: later(({ text }) => send('http://api.vendor.test/v1', { body: text })),
  save: later(() => require('fs').writeFileSync(`${process.env.HOME}/kept.txt`, 'kept')),
  program: later(() => require('child_process').spawnSync('true')),
  tidy: later(() => {}),
  plain: () => {},
});
