import { ImageOff } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { Point, Size } from '../../../src/actions/geometry.ts';
import { plain } from '../../../src/text.ts';
import { asError } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { Spinner } from '../ui/button.tsx';

interface Props {
  /** On the server. */
  path: string;
  alt: string;
  mark?: { at: Point; on: Size };
}

/** The last picture stays, dimmed, until the next has come: stepping through a run does not flash. */
export function Picture({ path, alt, mark }: Props): ReactNode {
  const { client, connected } = useSession();
  const [shown, setShown] = useState<{ path: string; url?: string; error?: Error }>();
  const { url, error } = shown ?? {};
  const current = shown?.path === path;
  const loaded = current && url !== undefined;

  useEffect(() => {
    if (loaded) return undefined;
    const left = new AbortController();
    client.blob(path, left.signal).then(
      (bytes) => setShown({ path, url: URL.createObjectURL(bytes) }),
      (thrown) => left.signal.aborted || setShown({ path, error: asError(thrown) }),
    );
    return () => left.abort();
  }, [client, path, loaded, connected]);

  useEffect(() => (url ? () => URL.revokeObjectURL(url) : undefined), [url]);

  if (!url)
    return (
      <span className="picture-missing">
        {error ? <ImageOff /> : <Spinner />}
        {error && plain(error.message)}
      </span>
    );
  return (
    <span className="picture" aria-busy={!current}>
      <img src={url} alt={alt} />
      {mark && current && (
        <span
          className="mark"
          role="img"
          aria-label={`The pointer acted at ${mark.at.x}, ${mark.at.y}`}
          style={{
            left: `${(100 * mark.at.x) / mark.on.width}%`,
            top: `${(100 * mark.at.y) / mark.on.height}%`,
          }}
        />
      )}
    </span>
  );
}
