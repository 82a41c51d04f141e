// Brings a checkout up to date: its npm packages, its build, and the system's packages that a purpose needs.
// Everything is printed on stderr, because stdout may carry JSON. Run it with `desktop`, `tests` or `bench`.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

const FOR_TESTS = {
  curl: '/usr/bin/curl',
  jq: '/usr/bin/jq',
  'x11-utils': '/usr/bin/xev',
  'poppler-utils': '/usr/bin/pdftotext',
  'python3-django': '/usr/lib/python3/dist-packages/django',
  unzip: '/usr/bin/unzip',
  sakura: '/usr/bin/sakura',
  xauth: '/usr/bin/xauth',
  xterm: '/usr/bin/xterm',
  xvfb: '/usr/bin/Xvfb',
};
const FOR_BENCH = {
  ...FOR_TESTS,
  imagemagick: '/usr/share/doc/imagemagick/copyright',
  scrot: '/usr/bin/scrot',
  xdotool: '/usr/bin/xdotool',
};

function run(folder, program, ...words) {
  const { status } = spawnSync(program, words, { cwd: join(root, folder), stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`deskhand: "${program} ${words.join(' ')}" failed.`);
  process.exit(1);
}

function newest(path) {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isDirectory()) return found?.mtimeMs ?? 0;
  return Math.max(found.mtimeMs, ...readdirSync(path).map((name) => newest(join(path, name))));
}

/** Does `work` if any of `sources` has changed since it was last done. */
function refresh(stamp, sources, work) {
  const path = join(root, stamp);
  if (existsSync(path) && sources.every((source) => newest(join(root, source)) <= newest(path))) return;
  work();
  writeFileSync(path, `${new Date().toISOString()}\n`);
}

function installModules(folder) {
  refresh(join(folder, 'node_modules/.installed'), [join(folder, 'package-lock.json')], () => {
    console.error(`deskhand: installing the npm packages of ${join(folder, 'package.json')}`);
    run(folder, 'npm', 'ci', '--include=dev', '--ignore-scripts', '--loglevel=error');
  });
}

/** Debian has no Temporal server, so the tests take it, and the checker of Compose files, from conda-forge. */
function installTools() {
  const tools = { 'temporalio-cli': 'temporal', 'docker-compose': 'docker-compose' };
  if (Object.values(tools).every((program) => existsSync(join(root, '.tools/bin', program)))) return;
  if (spawnSync('micromamba', ['--version']).error) {
    console.error(
      'deskhand: the tests need a Temporal server, which micromamba installs from conda-forge. micromamba is one ' +
        'file: follow "Micromamba Installation" in the Mamba documentation, put it on the PATH, and run this again.',
    );
    if (process.env.CI) process.exit(1);
    return console.error('deskhand: until then, the tests of Temporal and of compose.yaml are skipped.');
  }
  console.error(`deskhand: installing ${Object.keys(tools).join(', ')} in .tools`);
  rmSync(join(root, '.tools'), { recursive: true, force: true });
  const from = ['--override-channels', '--channel', 'conda-forge'];
  run(
    '.',
    'micromamba',
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    join(root, '.tools'),
    ...from,
    ...Object.keys(tools),
  );
}

export async function setUp(purpose) {
  // The command gives this advice too, but on Windows it cannot even be built.
  if (process.platform === 'win32') {
    console.error('deskhand: a desktop needs Linux. Install Debian under WSL 2, and run this again there.');
    process.exit(1);
  }
  installModules('.');
  refresh('dist/.built', ['src', 'console', 'tsconfig.json', 'rolldown.config.js'], () => {
    console.error('deskhand: building');
    run('.', 'npm', 'run', 'build');
  });
  if (!purpose) return;
  if (purpose === 'bench') installModules('bench');
  if (purpose === 'tests') installTools();
  const { DESKTOP_PACKAGES, installPackages } = await import('../dist/sandbox/packages.js');
  try {
    installPackages({ ...DESKTOP_PACKAGES, ...{ tests: FOR_TESTS, bench: FOR_BENCH }[purpose] });
  } catch (error) {
    console.error(`deskhand: ${error.message}`);
    process.exit(1);
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await setUp(process.argv[2]);
