/**
 * The proxy adds this header to every request that may end on this machine or its network, and nothing
 * inside a desktop can take it off. deskhand's own servers refuse whatever carries it, so no desktop
 * reaches a console, whichever process serves it and whichever hosts are allowed.
 */
export const DESKTOP_HEADER = 'x-deskhand-desktop';

/** Whether a request, WebSocket handshakes included, came from inside a desktop. */
export function comesFromDesktop(headers: Readonly<Record<string, unknown>>): boolean {
  return headers[DESKTOP_HEADER] !== undefined;
}
