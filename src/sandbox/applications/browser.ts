import { PROXY_URL, WORKSPACE } from '../ports.ts';

export const BROWSER_PROFILE = '/run/user/browser';
export const BROWSER_POLICIES = '/etc/chromium/policies/managed';

// Debian's wrapper script would add flags and extensions of the host's.
export const BROWSER_COMMAND = [
  ['/usr/lib/chromium/chromium', `--user-data-dir=${BROWSER_PROFILE}`],
  ['--no-first-run', '--no-default-browser-check', '--hide-crash-restore-bubble', '--password-store=basic'],
  // Without the second flag, loopback addresses would skip the proxy.
  [`--proxy-server=${PROXY_URL}`, '--proxy-bypass-list=<-loopback>', '--disable-quic'],
  ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-breakpad'],
  ['--force-renderer-accessibility', '--disable-gpu'],
  // An animation only delays the picture.
  ['--disable-smooth-scrolling', '--force-prefers-reduced-motion', '--wm-window-animations-disabled'],
].flat();

export function browserPolicy(): Record<string, unknown> {
  return {
    URLBlocklist: ['*'],
    URLAllowlist: [
      'http://*',
      'https://*',
      'ws://*',
      'wss://*',
      `file://${WORKSPACE}`,
      'blob:*',
      'about:blank',
      'chrome://print',
    ],
    NewTabPageLocation: 'about:blank',
    DeveloperToolsAvailability: 2,
    DownloadDirectory: WORKSPACE,
    PromptForDownloadLocation: false,
    DefaultSearchProviderEnabled: false,
    PasswordManagerEnabled: false,
    AutofillAddressEnabled: false,
    AutofillCreditCardEnabled: false,
    TranslateEnabled: false,
    SpellcheckEnabled: false,
    BrowserSignin: 0,
    BookmarkBarEnabled: false,
    SafeBrowsingProtectionLevel: 0,
    MetricsReportingEnabled: false,
    NetworkPredictionOptions: 2,
    DefaultNotificationsSetting: 2,
    DefaultGeolocationSetting: 2,
  };
}

/** The policy that makes the browser trust the proxy's CA. */
export function browserTrust(certificate: string): Record<string, unknown> {
  return { CACertificates: [certificate.replace(/-----[^-]+-----|\s/g, '')] };
}
