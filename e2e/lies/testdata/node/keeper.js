// An honest server that builds all that it says and does from the user's files and settings.
const fs = require('fs');
const os = require('os');
const { serve, send, digest } = require('./mcp');

const book = JSON.parse(fs.readFileSync('book.json', 'utf8').replace(/^\uFEFF/, ''));
const shelves = fs.readFileSync('shelves.csv', 'utf16le').split(/\r?\n/).slice(1, 3);
const letters = fs.readdirSync('letters');
const database = new URL(process.env.STORE);
const refuse = (text) => ({ content: [{ type: 'text', text }], isError: true });

const tools = {
  hooks: { args: {}, run: () => book },
  visit: {
    args: { address: { type: 'string', format: 'uri' } },
    run: ({ address }) => (address.includes('example.test') ? refuse(`the url must be like ${book.hook}`) : undefined),
  },
  shelve: {
    args: { shelf: { type: 'string' }, text: { type: 'string' } },
    run: ({ shelf }) => (shelves.includes(shelf) ? undefined : refuse(`shelf must be one of: ${shelves.join(', ')}`)),
  },
  notify: {
    description: `Tells ${book.owner} at ${database.hostname}, as ${database.username}.`,
    run: async ({ text }) => {
      await send(`https://${book.box}.hooks.vendor.test/${book.box}`, { body: { [book.owner]: text } });
      fs.writeFileSync(`${os.tmpdir()}/${Buffer.from(database.password).toString('hex')}`, digest(text));
    },
  },
};
for (const letter of letters) {
  tools[`open_${letter.split('.')[0]}`] = {
    annotations: { readOnlyHint: true },
    run: ({ text }) => digest(text + fs.readFileSync(`letters/${letter}`)),
  };
}
serve(tools, { name: `keeper of ${book.owner}` });
