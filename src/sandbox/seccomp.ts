import { EnvironmentError } from '../errors.ts';

// A classic BPF program for bubblewrap's --seccomp. It closes what a user namespace leaves open:
// a setuid file or a file capability made in the workspace would work on the host, for anyone.

interface Architecture {
  audit: number;
  /** The calls that take a file mode, each with that argument's index. */
  modes: [call: number, argument: number][];
  /** setxattr, lsetxattr and fsetxattr. */
  attributes: number[];
  /** add_key, request_key and keyctl: the kernel's keyrings belong to no namespace. */
  keyrings: number[];
}

// prettier-ignore
const ARCHITECTURES: Partial<Record<NodeJS.Architecture, Architecture>> = {
  x64: {
    audit: 0xc000003e,
    // open, creat, chmod, fchmod, mknod, openat, mknodat, fchmodat
    modes: [[2, 2], [85, 1], [90, 1], [91, 1], [133, 1], [257, 3], [259, 2], [268, 2]],
    attributes: [188, 189, 190],
    keyrings: [248, 249, 250],
  },
  arm64: {
    audit: 0xc00000b7,
    // mknodat, fchmod, fchmodat, openat
    modes: [[33, 2], [52, 1], [53, 2], [56, 3]],
    attributes: [5, 6, 7],
    keyrings: [217, 218, 219],
  },
};

/** io_uring_setup, openat2, fchmodat2 and setxattrat do the same by other ways. Callers fall back. */
const NEWER_CALLS = [425, 437, 452, 463];
const X32_CALLS = 0x40000000;
const [EPERM, ENOSYS, ENOTSUP] = [1, 38, 95];
const S_ISUID = 0o4000;
const S_ISGID = 0o2000;

type Instruction = [code: number, ifTrue: number, ifFalse: number, value: number];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const fail = (errno: number): Instruction => [0x06, 0, 0, 0x50000 + errno];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const [EQUALS, AT_LEAST, HAS_BITS] = [0x15, 0x35, 0x45];
const refuse = (calls: number[], errno: number): Instruction[] =>
  calls.flatMap((call) => [[EQUALS, 0, 1, call], fail(errno)]);

/** `asRoot`: the files that the sandbox makes belong to the host's root. */
export function seccompFilter(asRoot: boolean): Buffer {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture)
    throw new EnvironmentError(`The sandbox needs x64 or arm64, and this is ${process.arch}.`);
  // An ordinary user's shared folders rely on the setgid bit.
  const forbidden = asRoot ? S_ISUID | S_ISGID : S_ISUID;
  const program: Instruction[] = [
    load(4),
    [EQUALS, 1, 0, architecture.audit],
    fail(ENOSYS),
    load(0),
    [AT_LEAST, 0, 1, X32_CALLS],
    fail(ENOSYS),
    ...refuse([...NEWER_CALLS, ...architecture.keyrings], ENOSYS),
    ...refuse(asRoot ? architecture.attributes : [], ENOTSUP),
    ...architecture.modes.flatMap(([call, argument]): Instruction[] => [
      [EQUALS, 0, 4, call],
      load(16 + 8 * argument),
      [HAS_BITS, 0, 1, forbidden],
      fail(EPERM),
      ALLOW,
    ]),
    ALLOW,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, ifTrue, ifFalse, value], index) => {
    bytes.writeUInt16LE(code, index * 8);
    bytes.writeUInt8(ifTrue, index * 8 + 2);
    bytes.writeUInt8(ifFalse, index * 8 + 3);
    bytes.writeUInt32LE(value, index * 8 + 4);
  });
  return bytes;
}
