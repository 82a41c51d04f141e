import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { EnvironmentError } from '../errors.ts';

/** Debian's packages by name, each with a file that shows it is installed. */
export type Packages = Record<string, string>;

export const DESKTOP_PACKAGES: Packages = {
  bubblewrap: '/usr/bin/bwrap',
  socat: '/usr/bin/socat',
  'perl-base': '/usr/bin/perl',
  'tigervnc-standalone-server': '/usr/bin/Xtigervnc',
  'x11-xkb-utils': '/usr/bin/xkbcomp',
  openbox: '/usr/bin/openbox',
  tint2: '/usr/bin/tint2',
  'dbus-daemon': '/usr/bin/dbus-daemon',
  'at-spi2-core': '/usr/libexec/at-spi2-registryd',
  mousepad: '/usr/bin/mousepad',
  thunar: '/usr/bin/thunar',
  chromium: '/usr/lib/chromium/chromium',
  evince: '/usr/bin/evince',
  'libreoffice-writer': '/usr/lib/libreoffice/program/swriter',
  'libreoffice-calc': '/usr/lib/libreoffice/program/scalc',
  'libreoffice-gtk3': '/usr/lib/libreoffice/program/libvclplug_gtk3lo.so',
  'adwaita-icon-theme': '/usr/share/icons/Adwaita/index.theme',
  'librsvg2-common': '/usr/share/doc/librsvg2-common/copyright',
  'shared-mime-info': '/usr/share/mime/mime.cache',
  tzdata: '/usr/share/zoneinfo/UTC',
  'fonts-liberation2': '/usr/share/doc/fonts-liberation2/copyright',
  'fonts-noto-core': '/usr/share/fonts/truetype/noto/NotoSansArabic-Regular.ttf',
  'fonts-noto-cjk': '/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc',
  'fonts-noto-color-emoji': '/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf',
};

const ELSEWHERE =
  'deskhand needs the packages of Debian: the Chromium of Ubuntu is a snap, which cannot run in its ' +
  'sandbox. Use the container of compose.yaml.';

function missingPackages(packages: Packages = DESKTOP_PACKAGES): string[] {
  return Object.entries(packages).flatMap(([name, file]) => (existsSync(file) ? [] : [name]));
}

export function requireLinux(platform: string = process.platform): void {
  if (platform === 'linux') return;
  const way = platform === 'win32' ? 'in Debian under WSL 2' : 'in a Debian virtual machine';
  throw new EnvironmentError(
    `A desktop is isolated with Linux namespaces. Run deskhand ${way}, or in a container.`,
  );
}

/** Throws unless this machine has all that a desktop needs. */
export function requireDesktop(): void {
  requireLinux();
  const missing = missingPackages();
  if (missing.length > 0) {
    throw new EnvironmentError(
      `The desktop needs ${missing.join(', ')}. Run "deskhand doctor --fix" to install.`,
    );
  }
}

/** Installs whichever are missing. Everything is printed on stderr, because stdout may carry a protocol. */
export function installPackages(packages: Packages = DESKTOP_PACKAGES): void {
  requireLinux();
  const missing = missingPackages(packages);
  if (missing.length === 0) return;
  const install = ['install', '--yes', '--no-install-recommends', ...missing];
  if (!existsSync('/usr/bin/apt-get')) {
    throw new EnvironmentError(
      `deskhand installs from Debian's packages. Install their equals by hand: ${missing.join(' ')}`,
    );
  }
  console.error(`deskhand: installing ${missing.join(', ')}`);
  const apt = (words: string[]): number | null => {
    const command = [
      'env',
      'DEBIAN_FRONTEND=noninteractive',
      'apt-get',
      '--quiet',
      '-o',
      'DPkg::Lock::Timeout=600',
    ];
    const [program = '', ...rest] = [...(process.geteuid?.() === 0 ? [] : ['sudo']), ...command, ...words];
    return spawnSync(program, rest, { stdio: ['ignore', 2, 2] }).status;
  };
  // One unreachable source fails the update, although Debian's own lists have arrived.
  apt(['update']);
  if (apt(install) !== 0) {
    throw new EnvironmentError(
      `The packages were not installed. Run this as root: apt-get ${install.join(' ')}`,
    );
  }
  const lacking = missingPackages(packages).map((name) => `${name} has no ${packages[name]}`);
  if (lacking.length > 0)
    throw new EnvironmentError(`On this system ${lacking.join(', and ')}. ${ELSEWHERE}`);
}
