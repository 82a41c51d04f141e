import { APPLICATIONS } from './applications/list.ts';

// The settings of the window manager and the panel, as files below the screen's settings folder.

export const BACKGROUND = 0x33465c;
export const SETTINGS = '/run/settings';
/** The panel's launchers only print this and a name. deskhand starts the application, in the other sandbox. */
export const LAUNCH_REQUEST = 'launch ';

const button = (context: string, action: string): string =>
  `<context name="${context}"><mousebind button="Left" action="Click"><action name="${action}"/></mousebind></context>`;
const focus =
  '<mousebind button="Left" action="Press"><action name="Focus"/><action name="Raise"/></mousebind>';
const font = (place: string): string =>
  `<font place="${place}"><name>Noto Sans</name><size>9</size><weight>normal</weight></font>`;

const OPENBOX = `<?xml version="1.0" encoding="UTF-8"?>
<openbox_config xmlns="http://openbox.org/3.4/rc">
  <theme>
    <name>${SETTINGS}/theme</name><titleLayout>LIMC</titleLayout><animateIconify>no</animateIconify>
    ${font('ActiveWindow')}${font('InactiveWindow')}
  </theme>
  <desktops><number>1</number><popupTime>0</popupTime></desktops>
  <placement><policy>Smart</policy><center>yes</center></placement>
  <resize><popupShow>Never</popupShow></resize>
  <keyboard>
    <!-- Otherwise each change to the keymap freezes the pointer while Openbox grabs its keys again. -->
    <rebindOnMappingNotify>false</rebindOnMappingNotify>
    <keybind key="A-F4"><action name="Close"/></keybind>
    <keybind key="A-Tab"><action name="NextWindow"><dialog>none</dialog><bar>no</bar></action></keybind>
    <keybind key="A-S-Tab"><action name="PreviousWindow"><dialog>none</dialog><bar>no</bar></action></keybind>
    <keybind key="W-d"><action name="ToggleShowDesktop"/></keybind>
  </keyboard>
  <mouse>
    <context name="Client">${focus}${focus.replace('Left', 'Right')}${focus.replace('Left', 'Middle')}</context>
    <context name="Titlebar">${focus}
      <mousebind button="Left" action="Drag"><action name="Move"/></mousebind>
      <mousebind button="Left" action="DoubleClick"><action name="ToggleMaximize"/></mousebind>
    </context>
    <context name="Top Bottom Left Right TLCorner TRCorner BLCorner BRCorner">
      <mousebind button="Left" action="Drag"><action name="Resize"/></mousebind>
    </context>
    ${button('Close', 'Close')}${button('Maximize', 'ToggleMaximize')}${button('Iconify', 'Iconify')}
  </mouse>
  <applications>
    <application class="*"><focus>yes</focus></application>
    <application type="normal"><maximized>yes</maximized></application>
  </applications>
</openbox_config>
`;

const THEME = `border.width: 1
border.color: #1f2937
padding.width: 8
padding.height: 4
window.handle.width: 0
window.client.padding.width: 0
window.client.padding.height: 0
window.label.text.justify: center
window.*.title.bg: flat solid
window.*.label.bg: parentrelative
window.*.button.*.bg: parentrelative
window.active.title.bg.color: #1f2937
window.inactive.title.bg.color: #4b5563
window.active.label.text.color: #f9fafb
window.inactive.label.text.color: #d1d5db
window.*.button.*.image.color: #e5e7eb
`;

// There is no clock, so a desktop that nobody touches draws nothing.
const TINT2 = `rounded = 0
border_width = 0
background_color = #111827 100
rounded = 4
border_width = 0
background_color = #273244 100
rounded = 4
border_width = 0
background_color = #3b5b8c 100
panel_items = LT
panel_size = 100% 40
panel_position = bottom center horizontal
panel_padding = 6 4 12
panel_background_id = 1
panel_layer = top
strut_policy = follow_size
disable_transparency = 1
mouse_effects = 0
mouse_right = none
mouse_middle = none
mouse_scroll_up = none
mouse_scroll_down = none
urgent_nb_of_blink = 0
taskbar_padding = 0 0 4
taskbar_name = 0
task_maximum_size = 220 32
task_padding = 8 6 6
task_font = Noto Sans 9
task_font_color = #f3f4f6 100
task_centered = 0
task_tooltip = 0
task_background_id = 2
task_active_background_id = 3
launcher_padding = 2 0 10
launcher_icon_size = 30
launcher_icon_theme = none
launcher_tooltip = 0
startup_notifications = 0
${APPLICATIONS.map(({ name }) => `launcher_item_app = ${SETTINGS}/${name}.desktop`).join('\n')}
`;

export function screenSettings(): Record<string, string> {
  const launchers = APPLICATIONS.map(({ name, title, icon }) => [
    `${name}.desktop`,
    `[Desktop Entry]\nType=Application\nName=${title}\nIcon=${icon}\nExec=echo ${LAUNCH_REQUEST}${name}\n`,
  ]);
  return {
    'openbox.xml': OPENBOX,
    'theme/openbox-3/themerc': THEME,
    tint2rc: TINT2,
    ...(Object.fromEntries(launchers) as Record<string, string>),
  };
}
