import type { z } from 'zod';
import type { Size } from '../../actions/geometry.ts';
import { grant } from '../../service/grants.ts';
import type { Host } from '../../service/host.ts';
import type { Settings } from '../../tasks/options.ts';
import type { desktopRequest } from './schemas.ts';

/** What a request's desktop or run is started with. */
export function settingsFor<Body extends z.output<typeof desktopRequest>>(
  host: Host,
  { size, ...rest }: Body,
): Omit<Body, 'size'> & Settings {
  return grant(host.settings, { ...rest, size: typeof size === 'string' ? sizeOf(size) : size });
}

function sizeOf(text: string): Size {
  const [width = 0, height = 0] = text.split(/x/i).map(Number);
  return { width, height };
}
