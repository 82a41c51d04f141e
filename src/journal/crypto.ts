/** Node's cryptography, loaded at its first use: that takes a tenth as long as starting Node, and a listing needs none. */
export const crypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');
