import { numberLocale } from '../locale.ts';
import { WORKSPACE } from '../ports.ts';

type Settings = Record<string, Record<string, string | number | boolean>>;

const off = (...names: string[]): Record<string, boolean> =>
  Object.fromEntries(names.map((name) => [name, false]));

function settings(): Settings {
  // prettier-ignore
  return {
    // The sandbox is killed at the end, which would leave lock files in the workspace.
    'Office.Common/Misc': off('FirstRun', 'ShowTipOfTheDay', 'UseLocking', 'UseDocumentOOoLockFile', 'UseOpenCL'),
    'Setup/Office': { ooSetupInstCompleted: true },
    'Setup/Product': { ooSetupLastVersion: '99.0', LastTimeDonateShown: 2 ** 40, LastTimeGetInvolvedShown: 2 ** 40 },
    'Office.UI.Infobar/Enabled': off('Donate', 'GetInvolved', 'WhatsNew', 'HyphenationMissing', 'MacrosDisabled'),
    'Setup/L10N': { ooSetupSystemLocale: numberLocale() },
    'Office.Common/Save/Document': off('WarnAlienFormat', 'CreateBackup'),
    'Office.Recovery/AutoSave': off('Enabled'),
    'Office.Recovery/RecoveryInfo': off('Enabled'),
    'Office.Common/Path/Current': { Work: `file://${WORKSPACE}` },
    // A macro is a program, and could read what is typed into other windows.
    'Office.Common/Security/Scripting': { DisableMacrosExecution: true, MacroSecurityLevel: 3 },
    'Office.Common/Help': off('Tip', 'ExtendedTip'),
    // Everything below would change what is typed.
    'Office.Common/AutoCorrect': off(
      'UseReplacementTable', 'TwoCapitalsAtStart', 'CapitalAtStartSentence', 'ChangeUnderlineWeight',
      'SetInetAttribute', 'ChangeOrdinalNumber', 'AddNonBreakingSpace', 'ChangeDash', 'RemoveDoubleSpaces',
      'ReplaceSingleQuote', 'ReplaceDoubleQuote', 'CorrectAccidentalCapsLock', 'TransliterateRTL', 'ChangeAngleQuotes',
    ),
    'Office.Writer/AutoFunction/Format/ByInput': off('Enable'),
    'Office.Writer/AutoFunction/Completion': off('Enable', 'CollectWords'),
    'Office.Calc/Input': off('AutoInput'),
    'Office.Common/I18N/CTL': off('CTLSequenceChecking'),
    'Office.Linguistic/SpellChecking': off('IsSpellAuto'),
  };
}

/**
 * LibreOffice tells of unsaved changes only by an icon. This button is down meanwhile, which the observer can
 * read. Its label is an invisible character, because a word would show whatever the state.
 */
function modifiedButton(): string {
  const node = (name: string, inner: string) => `<node oor:name="${name}" oor:op="replace">${inner}</node>`;
  const props = (values: Record<string, string>) =>
    Object.entries(values)
      .map(([name, value]) => `<prop oor:name="${name}"><value>${value}</value></prop>`)
      .join('');
  const place = props({
    MergeToolBar: 'standardbar',
    MergePoint: '.uno:Save',
    MergeCommand: 'AddAfter',
    MergeFallback: 'AddFirst',
  });
  const button = node('button', props({ URL: '.uno:ModifiedStatus', Title: '\u2060' }));
  const merge = node('deskhand', node('modified', `${place}<node oor:name="ToolBarItems">${button}</node>`));
  return `<item oor:path="/org.openoffice.Office.Addons/AddonUI/OfficeToolbarMerging">${merge}</item>`;
}

/** Calc has no key that formats a cell as text, and a recipe needs one. This is alt+shift+F12. */
const TEXT_FORMAT_KEY =
  `<item oor:path="/org.openoffice.Office.Accelerators/PrimaryKeys/Modules/org.openoffice.Office.Accelerators:Module['com.sun.star.sheet.SpreadsheetDocument']">` +
  '<node oor:name="F12_SHIFT_MOD2" oor:op="replace"><prop oor:name="Command" oor:op="fuse">' +
  '<value xml:lang="en-US">.uno:NumberFormatType?NumberFormatType:short=9</value></prop></node></item>';

/** LibreOffice's profile: no first-run page, tip or autocorrect, and the user's number format. */
export function officeProfile(): string {
  const items = Object.entries(settings()).flatMap(([path, values]) =>
    Object.entries(values).map(
      ([name, value]) =>
        `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
    ),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
${items.join('\n')}
${modifiedButton()}
${TEXT_FORMAT_KEY}
</oor:items>
`;
}
