import { FileCheck, FileText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../src/journal/amounts.ts';
import type { FileDiff } from '../../../src/surfaces/http/schemas.ts';
import { plain } from '../../../src/text.ts';
import { runPath } from '../api/client.ts';
import { useLoad } from '../api/hooks.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Failed, Loading } from '../ui/states.tsx';
import { Badge, sentence } from '../ui/status.tsx';
import { Patch } from './patch.tsx';

const FIRST_FILES = 25;

export function Files({ runId, live }: { runId: string; live: boolean }): ReactNode {
  const { value: diffs, error, retry } = useLoad<FileDiff[]>(`${runPath(runId)}/diffs`, live);
  const [shown, setShown] = useState(FIRST_FILES);
  if (error) return <Failed title="The changes could not be read" error={error} retry={retry} />;
  if (!diffs) return <Loading>Comparing files…</Loading>;
  const again = live && <Button onClick={retry}>Compare again</Button>;
  if (diffs.length === 0)
    return (
      <Empty
        icon={FileCheck}
        title={live ? 'No file has changed so far' : 'No file was changed'}
        action={again}
      >
        The workspace is as the run found it.
      </Empty>
    );
  return (
    <div className="sheet stack" tabIndex={0}>
      {diffs.slice(0, shown).map(({ path, change, patch, notes }) => (
        <section key={path} className="card">
          <header>
            <FileText className="faint" />
            <h2>{plain(path)}</h2>
            <span className="push" />
            <Badge status={change} />
          </header>
          {notes.length > 0 && <p className="card-body faint">{sentence(plain(notes.join('; ')))}</p>}
          {patch && <Patch patch={patch} />}
        </section>
      ))}
      <div className="cluster">
        {diffs.length > shown && (
          <Button onClick={() => setShown(shown * 4)}>
            Show more ({counted(diffs.length - shown, 'file')} left)
          </Button>
        )}
        {again}
      </div>
    </div>
  );
}
