import { KeyRound, Unplug } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useReducer, useState } from 'react';
import type { Info, State } from '../../../src/surfaces/http/schemas.ts';
import { Client } from '../api/client.ts';
import { asError } from '../api/hooks.ts';
import { SessionContext } from '../api/session.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Failed, Loading } from '../ui/states.tsx';
import { App } from './app.tsx';
import { Brand } from './brand.tsx';
import { useFragment } from './route.ts';

const KEY = 'deskhand.token';

/** Finds the token: in the link, else where an earlier visit left it, else by asking. */
export function Entrance(): ReactNode {
  const linked = new URLSearchParams(useFragment().slice(1)).get('token');
  const [token, setToken] = useState(() => localStorage.getItem(KEY));
  const [refused, setRefused] = useState(false);

  useEffect(() => {
    if (!linked) return;
    setToken(linked);
    // An address is copied and shown to others far more readily than a token should be.
    location.replace('#/');
  }, [linked]);

  const client = useMemo(() => {
    if (!token) return undefined;
    return new Client(token, () => {
      if (localStorage.getItem(KEY) === token) localStorage.removeItem(KEY);
      setToken((current) => (current === token ? null : current));
      setRefused(true);
    });
  }, [token]);

  if (linked) return null;
  if (!token || !client) return <TokenForm refused={refused} onToken={setToken} />;
  return <Connection key={token} client={client} token={token} />;
}

function Connection({ client, token }: { client: Client; token: string }): ReactNode {
  const [info, setInfo] = useState<Info>();
  const [state, setState] = useState<State>();
  const [connected, setConnected] = useState<boolean>();
  const [error, setError] = useState<Error>();
  const [changes, runsChanged] = useReducer((count: number) => count + 1, 0);

  useEffect(() => {
    const left = new AbortController();
    const onEvent = (next: State): void => {
      setState(next);
      setConnected(true);
    };
    client
      .follow('/v1/state/events', { onEvent, onBreak: () => setConnected(false) }, left.signal)
      .catch((thrown) => left.signal.aborted || setError(asError(thrown)));
    return () => left.abort();
  }, [client]);

  useEffect(() => {
    if (!connected) return;
    // Only a token that works is kept, so a mistyped link does not lock the other tabs out.
    localStorage.setItem(KEY, token);
    // The server that answers after a break may have been started with other settings.
    client.get<Info>('/v1/info').then(setInfo, () => setConnected(false));
  }, [client, token, connected]);

  const session = useMemo(() => {
    if (!info || !state) return undefined;
    const runs = [state.desktops.map((desktop) => [desktop.runId, desktop.state]), state.queued.length];
    const runsVersion = JSON.stringify([runs, connected, changes]);

    return { client, info, state, connected: connected === true, runsVersion, runsChanged };
  }, [client, info, state, connected, changes]);

  if (session && !error)
    return (
      <SessionContext value={session}>
        <App />
      </SessionContext>
    );
  return (
    <Porch>
      {error ? (
        <Failed title="The console cannot start" error={error} retry={() => location.reload()} />
      ) : connected === false ? (
        <Empty icon={Unplug} title="The server is not answering">
          Check that <code>deskhand serve</code> is running. This page keeps trying.
        </Empty>
      ) : (
        <Loading>Connecting…</Loading>
      )}
    </Porch>
  );
}

function TokenForm({ refused, onToken }: { refused: boolean; onToken: (token: string) => void }): ReactNode {
  const [text, setText] = useState('');
  const form = (
    <form className="cluster token-form" action={() => onToken(text.trim().replace(/^.*#token=/, ''))}>
      <input
        className="input"
        type="password"
        aria-label="Token"
        placeholder="Paste the link or its token"
        autoComplete="off"
        pattern="\s*[!-~]+\s*"
        required
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <Button look="primary" type="submit">
        Connect
      </Button>
    </form>
  );
  return (
    <Porch>
      <Empty
        icon={KeyRound}
        title={refused ? 'That token was refused' : 'This console needs its token'}
        action={form}
      >
        {refused && 'The server may have been restarted with a new one. '}
        Open the link that <code>deskhand serve</code> printed when it started.
      </Empty>
    </Porch>
  );
}

function Porch({ children }: { children: ReactNode }): ReactNode {
  return (
    <main className="porch">
      <h1>
        <Brand />
      </h1>
      {children}
    </main>
  );
}
