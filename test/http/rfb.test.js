import { PassThrough, Duplex } from 'node:stream';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { InputFilter } from '../../src/service/rfb.ts';
import { Viewers } from '../../src/service/viewers.ts';
import { runs } from '../support/fuzz.js';
import { bytes, rfb } from './support.js';

const byte = fc.nat(255);
const of = (kind) => (message) => ({ kind, message });
const messages = fc.array(
  fc.oneof(
    fc.tuple(fc.nat(0xffff), fc.nat(1)).map((given) => of('input')(rfb.key(...given))),
    fc.tuple(byte, byte, byte).map((given) => of('input')(rfb.pointer(...given))),
    fc.tuple(fc.string(), fc.constantFrom(1, -1)).map((given) => of('never')(rfb.clipboard(...given))),
    fc.constantFrom(rfb.extendedKey(97, 30, 1), rfb.resize(800, 600)).map(of('never')),
    fc.array(fc.nat(16)).map((numbers) => of('view')(rfb.encodings(...numbers))),
    fc.array(byte).map((data) => of('view')(bytes(248, Array(7).fill(0), data.length, data))),
    fc.constantFrom(rfb.onePixel, Buffer.alloc(20), bytes(150, Array(9).fill(0))).map(of('view')),
  ),
);

test('passes the same messages however the stream is cut, and input only for the one in control', () => {
  fc.assert(
    fc.property(messages, fc.integer({ min: 1, max: 40 }), fc.boolean(), (sent, cut, mayAct) => {
      const stream = Buffer.concat([rfb.greeting, ...sent.map(({ message }) => message)]);
      const filter = new InputFilter(() => mayAct);
      const passed = [];
      for (let at = 0; at < stream.length; at += cut) passed.push(filter.pass(stream.subarray(at, at + cut)));
      const expected = sent.filter(({ kind }) => kind === 'view' || (kind === 'input' && mayAct));
      expect(Buffer.concat(passed)).toEqual(
        Buffer.concat([rfb.greeting, ...expected.map(({ message }) => message)]),
      );
    }),
  );
});

test('passes nothing but whole, known messages, whatever bytes a viewer sends', () => {
  const chunk = fc.array(fc.oneof(fc.constantFrom(0, 0, 0, 2, 3, 4, 5, 6, 150, 248, 251, 255), byte), {
    maxLength: 24,
  });
  fc.assert(
    fc.property(fc.array(chunk), (chunks) => {
      // A second filter reads the stream as the server would, and is asked about any input in it.
      const asked = vi.fn();
      const [filter, server] = [new InputFilter(() => false), new InputFilter(asked)];
      for (const sent of [rfb.greeting, ...chunks]) {
        let passed;
        try {
          passed = filter.pass(Buffer.from(sent));
        } catch (error) {
          expect(error.message).toMatch(/type \d+ is not known/);
          break;
        }
        expect(server.pass(passed)).toEqual(passed);
      }
      expect(asked).not.toHaveBeenCalled();
    }),
    runs(500),
  );
});

test('keeps the session shared, and agrees on no extension that carries input', () => {
  const filter = new InputFilter(() => true);
  expect(filter.pass(Buffer.from('RFB 003.008\n\x01\x00'))).toEqual(rfb.greeting);
  expect(filter.pass(rfb.encodings(7, -258, -316, 0xc0a1e5ce, -239))).toEqual(rfb.encodings(7, -239));
});

test.each([
  ['an old version', Buffer.from('RFB 003.003\n')],
  ['another security type', Buffer.from('RFB 003.008\n\x02')],
  ['an unknown message', Buffer.concat([rfb.greeting, bytes(250, 0, 1, 2)])],
])('refuses %s', (_, stream) => {
  expect(() => new InputFilter(() => true).pass(stream)).toThrow();
});

test('hands the desktop back once the person has been gone too long, and not if they return', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const viewers = new Viewers(() => {});
  const connect = () => {
    const client = Duplex.from({ readable: new PassThrough(), writable: new PassThrough() });
    viewers.connect('person', client, new PassThrough());
    return () => new Promise((resolve) => client.on('close', resolve).destroy());
  };
  const handBack = vi.fn();
  let drop = connect();
  await viewers.takeOver('person', { takeOver: async () => ({ handBack }) }, 'console');
  await drop();
  drop = connect();
  vi.runAllTimers();
  expect(handBack).not.toHaveBeenCalled();
  await drop();
  vi.runAllTimers();
  expect(handBack).toHaveBeenCalledOnce();
  expect(viewers.takenOver).toBe(false);
  vi.useRealTimers();
});
