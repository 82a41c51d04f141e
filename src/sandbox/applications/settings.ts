import { WORKSPACE } from '../ports.ts';
import { APPLICATIONS } from './list.ts';
import { officeProfile } from './office.ts';

const BUS_SOCKET = '/run/bus/socket';

/** One bus serves as both the session's and the accessibility bus. */
export const BUS_CONFIG = `<busconfig>
  <type>session</type>
  <listen>unix:path=${BUS_SOCKET}</listen>
  <auth>EXTERNAL</auth>
  <!-- deskhand connects from outside, where its user has another number. The socket's folder is private. -->
  <auth>ANONYMOUS</auth>
  <allow_anonymous/>
  <servicedir>/usr/share/dbus-1/accessibility-services</servicedir>
  <servicedir>/run/settings/services</servicedir>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
    <!-- Applications report each key here and wait for the answer. That is slow, and would be a key logger's door. -->
    <deny send_interface="org.a11y.atspi.DeviceEventController"/>
  </policy>
  <limit name="max_replies_per_connection">50000</limit>
  <limit name="max_match_rules_per_connection">50000</limit>
  <limit name="max_incoming_bytes">1000000000</limit>
  <limit name="max_outgoing_bytes">1000000000</limit>
</busconfig>
`;

/** Thunar reads its settings only through this service. Its folder is named after the processor. */
export const SETTINGS_SERVICE = `[D-BUS Service]
Name=org.xfce.Xfconf
Exec=/bin/sh -c "exec /usr/lib/*/xfce4/xfconf/xfconfd"
`;

export const APPLICATION_ENV = {
  DBUS_SESSION_BUS_ADDRESS: `unix:path=${BUS_SOCKET}`,
  AT_SPI_BUS_ADDRESS: `unix:path=${BUS_SOCKET}`,
  GNOME_ACCESSIBILITY: '1',
  ACCESSIBILITY_ENABLED: '1',
  SAL_USE_VCLPLUGIN: 'gtk3',
  GSETTINGS_BACKEND: 'keyfile',
  GIO_USE_VFS: 'local',
  GDK_GL: 'disable',
  // Otherwise LibreOffice fetches its whole window back from the X server for much of what it draws.
  GDK_RENDERING: 'image',
  // An overlay scrollbar fades in and out, and cannot be seen when it is needed.
  GTK_OVERLAY_SCROLLING: '0',
};

// A blinking caret, an animation or a tooltip would make an idle screen differ from one picture to the next.
const GTK = `[Settings]
gtk-font-name=Noto Sans 10
gtk-icon-theme-name=Adwaita
gtk-cursor-blink=false
gtk-enable-animations=false
gtk-error-bell=false
gtk-recent-files-enabled=false
gtk-xft-antialias=1
gtk-xft-hinting=1
gtk-xft-hintstyle=hintslight
gtk-xft-rgba=none
`;

const GSETTINGS = `[org/xfce/mousepad/preferences/file]
session-restore='never'
autosave-timer=uint32 0
auto-reload=true

[org/xfce/mousepad/preferences/view]
use-default-monospace-font=false
font-name='Liberation Mono 11'
word-wrap=true
show-line-numbers=true

[org/xfce/mousepad/preferences/window]
opening-mode='window'
statusbar-visible=true

[org/gtk/settings/file-chooser]
startup-mode='cwd'

[org/gnome/evince/default]
show-sidebar=false
`;

// The icon view tells accessibility nothing, so its file names could be neither checked nor masked.
const THUNAR = `<channel name="thunar" version="1.0">
  <property name="default-view" type="string" value="ThunarDetailsView"/>
</channel>
`;

const PLACES = ['DESKTOP', 'DOCUMENTS', 'DOWNLOAD', 'PICTURES', 'MUSIC', 'VIDEOS'];

/** The files that each desktop's XDG_CONFIG_HOME starts with. */
export function userSettings(): Record<string, string> {
  const defaults = APPLICATIONS.flatMap(({ name, opens }) =>
    Object.keys(opens).map((type) => `${type}=${name}.desktop;\n`),
  );
  return {
    'gtk-3.0/settings.ini': GTK,
    'glib-2.0/settings/keyfile': GSETTINGS,
    'xfce4/xfconf/xfce-perchannel-xml/thunar.xml': THUNAR,
    'user-dirs.dirs': PLACES.map((place) => `XDG_${place}_DIR="${WORKSPACE}"\n`).join(''),
    'mimeapps.list': `[Default Applications]\n${defaults.join('')}[Added Associations]\n${defaults.join('')}`,
    'libreoffice/4/user/registrymodifications.xcu': officeProfile(),
  };
}

/** What the file manager opens files with. These stand in for all of the host's own entries. */
export function desktopEntries(): Record<string, string> {
  return Object.fromEntries(
    APPLICATIONS.map(({ name, title, icon, command, opens }) => [
      `${name}.desktop`,
      `[Desktop Entry]\nType=Application\nName=${title}\nIcon=${icon}\n` +
        `Exec=${command.map((word) => `"${word}"`).join(' ')} %U\nMimeType=${Object.keys(opens).join(';')};\n`,
    ]),
  );
}
