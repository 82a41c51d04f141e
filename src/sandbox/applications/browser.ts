import { PROXY_URL, WORKSPACE } from '../ports.ts';

export const BROWSER_PROFILE = '/run/user/browser';
export const BROWSER_POLICIES = '/etc/chromium/policies/managed';

/** Where the sandbox sees the socket that deskhand reads pages through, and the script that connects to it. */
export const PAGES_FOLDER = '/run/pages';

// Chromium takes the DevTools protocol on descriptors 3 and 4. It is the side that connects, so nothing listens
// that another program could drive it through, and unlike a pipe a socket cannot be opened again through /proc.
export const CONNECT_PAGES = `use Socket; use POSIX 'dup2';
$^F = 4;
socket(my $pages, AF_UNIX, SOCK_STREAM, 0) or die;
connect($pages, pack_sockaddr_un('${PAGES_FOLDER}/socket')) or die;
dup2(fileno $pages, $_) for 3, 4;
exec { $ARGV[0] } @ARGV;
`;

// Debian's wrapper script would add flags and extensions of the host's.
export const BROWSER_COMMAND = [
  ['/usr/bin/perl', `${PAGES_FOLDER}/connect.pl`],
  ['/usr/lib/chromium/chromium', `--user-data-dir=${BROWSER_PROFILE}`],
  // The first flag alone would set `navigator.webdriver`, and sites would turn the browser away.
  ['--remote-debugging-pipe', '--disable-blink-features=AutomationControlled'],
  ['--no-first-run', '--no-default-browser-check', '--hide-crash-restore-bubble', '--password-store=basic'],
  // Without the second flag, loopback addresses would skip the proxy.
  [`--proxy-server=${PROXY_URL}`, '--proxy-bypass-list=<-loopback>', '--disable-quic'],
  ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-breakpad'],
  // Some components are fetched in spite of the flags above. An address that leads nowhere keeps them quiet.
  ['--component-updater=url-source=data:,', '--disk-cache-dir=/run/user/cache'],
  ['--force-renderer-accessibility', '--disable-gpu'],
  // An animation only delays the picture.
  ['--disable-smooth-scrolling', '--force-prefers-reduced-motion', '--wm-window-animations-disabled'],
].flat();

export const END_PAGES = `kill -KILL $(grep -ls -e '--type=[r]enderer' /proc/[0-9]*/cmdline | cut -d/ -f3)`;

// The browser's lock is a link to HOST-PID. Its pages are ended first, or one could ask to stay.
// SIGTERM would skip that question, but also loses the last seconds of local storage.
const QUIT = `
lock=$(readlink ${BROWSER_PROFILE}/SingletonLock) || exit
${END_PAGES}
kill -HUP "\${lock##*-}"
while kill -0 "\${lock##*-}"; do sleep 0.02; done`;

/** Ends the browser in good order, from inside its sandbox. It stores new cookies only every 30 s and as it quits. */
export const QUIT_BROWSER = ['timeout', '15', 'sh', '-c', QUIT];

export function browserPolicy(keepsLogins: boolean): Record<string, unknown> {
  return {
    // Only a browser that would restore its tabs keeps session cookies. A profile holds no tabs to restore.
    ...(keepsLogins && { RestoreOnStartup: 1 }),
    // The star leaves out the browser's own pages, and scripts typed as an address.
    URLBlocklist: ['*', 'chrome://*', 'javascript://*', 'view-source:*', 'devtools://*'],
    URLAllowlist: [
      'http://*',
      'https://*',
      'ws://*',
      'wss://*',
      `file://${WORKSPACE}`,
      // Pages export files through these two.
      'blob:*',
      'data:*',
      'about:blank',
      'chrome://downloads',
      // The print dialog and the PDF viewer.
      'chrome://print',
      'chrome-untrusted://print',
      'chrome-extension://mhjfbmdgcfjbbpaeojofohoefgiehjai',
    ],
    NewTabPageLocation: 'about:blank',
    // Forbidding the tools here would shut deskhand's own pipe too. `devtools://*` above keeps them from opening.
    DeveloperToolsAvailability: 1,
    // Otherwise a bar on every window warns of the flag that hides `navigator.webdriver`.
    CommandLineFlagSecurityWarningsEnabled: false,
    ExtensionInstallBlocklist: ['*'],
    BrowserGuestModeEnabled: false,
    BrowserAddPersonEnabled: false,
    // The proxy answers every handshake, so an upgrade to HTTPS would never fall back to a site's plain HTTP.
    HttpsUpgradesEnabled: false,
    HttpsOnlyMode: 'disallowed',
    // All hosts share the default of 32, which held requests and streams would use up.
    MaxConnectionsPerProxy: 99,
    DownloadDirectory: WORKSPACE,
    PromptForDownloadLocation: false,
    // Otherwise a download from a plain HTTP intranet never finishes.
    InsecureContentAllowedForUrls: ['http://*'],
    DefaultSearchProviderEnabled: false,
    PasswordManagerEnabled: false,
    PasswordLeakDetectionEnabled: false,
    AutofillAddressEnabled: false,
    AutofillCreditCardEnabled: false,
    TranslateEnabled: false,
    // With SpellcheckEnabled off, this list is ignored and the dictionary is still downloaded.
    SpellcheckLanguageBlocklist: ['en-US'],
    BrowserSignin: 0,
    BookmarkBarEnabled: false,
    SafeBrowsingProtectionLevel: 0,
    MetricsReportingEnabled: false,
    BrowserNetworkTimeQueriesEnabled: false,
    NetworkPredictionOptions: 2,
    DefaultNotificationsSetting: 2,
    DefaultGeolocationSetting: 2,
  };
}

/** The policy that makes the browser trust the proxy's CA. */
export function browserTrust(certificate: string): Record<string, unknown> {
  return { CACertificates: [certificate.replace(/-----[^-]+-----|\s/g, '')] };
}
