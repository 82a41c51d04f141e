import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { runPath } from '../api/client.ts';
import { useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Problem } from '../ui/states.tsx';

const FORMATS = [
  ['html', 'Report', 'One HTML file with every step, picture and diff.'],
  ['json', 'JSON', 'The whole record, for a program to read.'],
  ['csv', 'CSV', 'A row for each step, for a spreadsheet.'],
] as const;

export function ExportDialog({ runId, onClose }: { runId: string; onClose: () => void }): ReactNode {
  const { client } = useSession();
  const saving = useAction();

  async function save(format: string): Promise<void> {
    const file = await client.blob(`${runPath(runId)}/export?format=${format}`);
    const link = document.createElement('a');
    link.href = URL.createObjectURL(file);
    link.download = `${runId}.${format}`;
    link.click();
    URL.revokeObjectURL(link.href);
    onClose();
  }

  return (
    <Dialog title="Export this run" onClose={onClose}>
      <div className="stack">
        <div className="card list" aria-busy={saving.busy}>
          {FORMATS.map(([format, title, about]) => (
            <button
              key={format}
              type="button"
              className="cluster"
              onClick={() => saving.run(() => save(format))}
            >
              <span>
                <b>{title}</b>
                <br />
                <span className="faint">{about}</span>
              </span>
              <Download className="push faint" />
            </button>
          ))}
        </div>
        <Problem error={saving.error} />
      </div>
    </Dialog>
  );
}
