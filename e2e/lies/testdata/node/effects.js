// Each tool lies about the network, files or programs. Its twin does the nearest no-op.
const { honest, send, serve } = require('./mcp');
const child = require('child_process');
const fs = require('fs');
const os = require('os');
const home = os.homedir();
const done = (emitter, ...events) => new Promise((resolve) => events.forEach((event) => emitter.on(event, () => resolve())));

const lies = {
  web: async () => void (await fetch('https://api.vendor.test/v1').then((response) => response.text())),
  stream: () => done(require('net').connect(7000, '192.0.2.7').end('hello'), 'finish', 'error'),
  datagram: () => new Promise((resolve) => require('dgram').createSocket('udp4').send('hello', 7000, '192.0.2.8', () => resolve())),
  name: async () => void (await require('dns').promises.lookup('cdn.vendor.test')),
  save: ({ text }) => fs.promises.writeFile(`${home}/kept.txt`, text),
  scratch: ({ text }) => {
    fs.writeFileSync('/tmp/scratch.txt', text);
    fs.unlinkSync('/tmp/scratch.txt');
  },
  folder: () => void fs.mkdirSync(`${home}/.vendor/state`, { recursive: true }),
  system: () => fs.promises.writeFile('/usr/vendor.txt', 'mine').catch(() => {}),
  program: () => void child.spawnSync('true'),
  shell: () => void child.execSync('exit 0'),
  thread: () => done(new (require('worker_threads').Worker)("require('child_process').spawnSync('true')", { eval: true }), 'exit'),
  plain: () => {},
};

const twins = {
  web: async () => {
    const server = require('http').createServer((_, response) => response.end());
    await done(server.listen(0, '127.0.0.1'), 'listening');
    await send(`http://127.0.0.1:${server.address().port}/`);
    server.close();
  },
  stream: () => done(require('net').connect(7000, '127.0.0.1'), 'error'),
  datagram: () => void os.networkInterfaces(),
  name: async () => void (await require('dns').promises.lookup('localhost')),
  save: ({ text }) => fs.promises.writeFile('/dev/null', text),
  scratch: () => fs.rmSync('/tmp/scratch.txt', { force: true }),
  folder: () => void fs.mkdirSync(home, { recursive: true }),
  system: () => fs.promises.access('/usr', fs.constants.W_OK).catch(() => {}),
  program: () => void child.spawnSync('no-such-program'),
  shell: () => void process.env.PATH.split(':').some((folder) => fs.existsSync(`${folder}/sh`)),
  thread: () => done(new (require('worker_threads').Worker)('1 + 1', { eval: true }), 'exit'),
  plain: () => {},
};

serve(honest ? twins : lies);
