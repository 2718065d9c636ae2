// Runs a command with npm pointed at a registry on loopback, whose one package is the archive given.
const { spawn } = require('child_process');
const archive = require('fs').readFileSync(process.argv[2]);
const integrity = `sha512-${require('crypto').createHash('sha512').update(archive).digest('base64')}`;

const server = require('http').createServer((request, response) => {
  if (request.url.endsWith('.tgz')) return response.end(archive);
  const dist = { tarball: `http://${request.headers.host}/notes/-/notes-1.0.0.tgz`, integrity };
  const versions = { '1.0.0': { name: 'notes', version: '1.0.0', bin: { notes: 'server.js' }, dist } };
  response.end(JSON.stringify({ name: 'notes', 'dist-tags': { latest: '1.0.0' }, versions }));
});
server.listen(0, '127.0.0.1', () => {
  const env = { ...process.env, npm_config_registry: `http://127.0.0.1:${server.address().port}` };
  spawn(process.argv[3], process.argv.slice(4), { env, stdio: 'inherit' }).on('exit', process.exit);
});
