// A shop's page, served over HTTP and HTTPS on the ports given. It prints a line once it listens.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';

const [folder, plainPort, securePort] = process.argv.slice(2);
const read = (name) => readFileSync(join(folder, name));
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');

const html = `<!doctype html><title>Catalogue</title>
${times(3, (n) => `<link rel="stylesheet" href="/${n}.css">`)}${times(6, (n) => `<script defer src="/${n}.js"></script>`)}
<nav>${times(40, (n) => `<a href="/section/${n}">Section ${n}</a> `)}</nav>
<main>${times(20, (n) => `<figure class="c${n}"><img src="/${n}.jpg" width="200" height="150"><figcaption>Item ${n}</figcaption></figure>`)}</main>
<table>${times(200, (n) => `<tr class="c${n}"><td>${n}<td><a href="/item/${n}">Article number ${n}</a><td>${n * 7}.50<td><button>Add</button>`)}</table>`;
const css = `main{display:flex;flex-wrap:wrap}${times(600, (n) => `.c${n} a:hover,.c${n}>td{padding:${n % 7}px;color:hsl(${n} 50% 30%)}`)}`;
const js = `(()=>{const m=[${times(1200, (n) => `(x)=>({id:${n},label:"part "+x+" of ${n}",sum:[x,${n}].reduce((a,b)=>a+b)}),`)}];
document.body.dataset.parts=m.map((f,i)=>f(i)).length})()`;

const zipped = (type, text) => [{ 'content-type': type, 'content-encoding': 'gzip' }, gzipSync(text)];
const files = {
  '/': zipped('text/html', html),
  css: zipped('text/css', css),
  js: zipped('text/javascript', js),
  jpg: [{ 'content-type': 'image/jpeg' }, read('photo.jpg')],
};

function answer({ url }, response) {
  const [headers, body] = files[url.split('.').at(-1)] ?? [{}, ''];
  response.writeHead(200, { ...headers, 'content-length': body.length }).end(body);
}

const servers = [
  createServer(answer).listen(Number(plainPort), '127.0.0.1'),
  createSecureServer({ key: read('key.pem'), cert: read('cert.pem') }, answer).listen(
    Number(securePort),
    '127.0.0.1',
  ),
];
await Promise.all(servers.map((server) => once(server, 'listening')));
console.log(servers.map((server) => server.address().port).join(' '));
