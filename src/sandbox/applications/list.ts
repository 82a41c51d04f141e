import { BROWSER_COMMAND } from './browser.ts';

export interface Application {
  /** What the `open` tool and policies call it. */
  name: string;
  title: string;
  icon: string;
  /** A file or an address is appended. */
  command: string[];
  windowClass: RegExp;
  /** The files that it opens: each media type with its endings. */
  opens: Record<string, string[]>;
}

const icon = (name: string): string => `/usr/share/icons/hicolor/48x48/apps/${name}.png`;
const OFFICE = ['/usr/lib/libreoffice/program/soffice', '--nologo', '--norestore', '--nolockcheck'];
const OPEN_XML = 'application/vnd.openxmlformats-officedocument';

export const APPLICATIONS: readonly Application[] = [
  {
    name: 'files',
    title: 'File manager (Thunar)',
    icon: icon('org.xfce.thunar'),
    command: ['/usr/bin/thunar'],
    windowClass: /^thunar$/i,
    opens: { 'inode/directory': [] },
  },
  {
    name: 'editor',
    title: 'Text editor (Mousepad)',
    icon: icon('org.xfce.mousepad'),
    command: ['/usr/bin/mousepad'],
    windowClass: /mousepad$/i,
    opens: { 'text/plain': [], 'application/x-zerosize': [] },
  },
  {
    name: 'browser',
    title: 'Web browser (Chromium)',
    icon: icon('chromium'),
    command: BROWSER_COMMAND,
    windowClass: /^chromium/i,
    opens: {
      'text/html': ['html', 'htm'],
      'image/png': ['png'],
      'image/jpeg': ['jpg', 'jpeg'],
      'image/gif': ['gif'],
      'image/webp': ['webp'],
      'image/svg+xml': ['svg'],
      'x-scheme-handler/http': [],
      'x-scheme-handler/https': [],
    },
  },
  {
    name: 'writer',
    title: 'LibreOffice Writer',
    icon: icon('libreoffice-writer'),
    command: [...OFFICE, '--writer'],
    windowClass: /^libreoffice-writer$/i,
    opens: {
      'application/vnd.oasis.opendocument.text': ['odt', 'fodt', 'ott'],
      [`${OPEN_XML}.wordprocessingml.document`]: ['docx'],
      'application/msword': ['doc'],
      'application/rtf': ['rtf'],
    },
  },
  {
    name: 'calc',
    title: 'LibreOffice Calc',
    icon: icon('libreoffice-calc'),
    command: [...OFFICE, '--calc'],
    windowClass: /^libreoffice-calc$/i,
    opens: {
      'application/vnd.oasis.opendocument.spreadsheet': ['ods', 'fods', 'ots'],
      [`${OPEN_XML}.spreadsheetml.sheet`]: ['xlsx', 'xlsm'],
      'application/vnd.ms-excel': ['xls'],
      'text/csv': ['csv'],
      'text/tab-separated-values': ['tsv'],
    },
  },
  {
    name: 'pdf',
    title: 'PDF viewer (Evince)',
    // A plain page. Evince's own icon is only an SVG, which the panel would start a process to draw.
    icon: icon('libreoffice-main'),
    command: ['/usr/bin/evince'],
    windowClass: /evince$/i,
    opens: { 'application/pdf': ['pdf'] },
  },
];

/** The name that policies know a window's application by. */
export function applicationOf(className: string): string {
  return APPLICATIONS.find(({ windowClass }) => windowClass.test(className))?.name ?? className.toLowerCase();
}
