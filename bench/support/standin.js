// A stand-in for a parent process: takes a script and answers with its address, then tells what it received.
import { once } from 'node:events';
import { startStandin } from '../../dist/standin/server.js';

const [script] = await once(process, 'message');
const { url, requests, rejections } = await startStandin(script, { keepBodies: false });
process.on('message', () =>
  process.send({ rejections, bytes: requests.reduce((sum, { bytes }) => sum + bytes, 0) }),
);
process.on('disconnect', () => process.exit());
process.send(url);
