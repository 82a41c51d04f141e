import { ChevronRight } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { useSession } from '../api/session.ts';

/** A request adds to the server's hosts, and cannot take them away. */
const always = (hosts: string[]): string => (hosts.length > 0 ? ` The server adds ${hosts.join(', ')}.` : '');

export function TaskSettings(): ReactNode {
  const { defaults, presets, policyFixed, applications, secrets } = useSession().info;
  const names = applications.map(({ name }) => name).join(', ');
  return (
    <div className="card settings">
      <div className="fields">
        <Field
          name="workspace"
          label="Workspace"
          placeholder={defaults.workspace ?? 'A new, empty folder'}
          hint="The only folder that the desktop can see."
        />
        <Field
          name="allow"
          label="Allowed hosts"
          placeholder={defaults.allow.join(', ') || 'No network'}
          hint={`Pages can be read. Sending data asks you first.${always(defaults.allow)}`}
        />
        <Field
          name="open"
          label="Open first"
          lines
          placeholder={defaults.open.join('\n') || 'Nothing'}
          hint={`Files, addresses or applications (${names}), one to a line.`}
        />
        <Field
          name="policy"
          label="Policy"
          placeholder={defaults.policy}
          options={presets}
          disabled={policyFixed}
          hint={
            policyFixed
              ? 'Fixed when the server was started.'
              : `A preset (${presets.join(', ')}), or the path of a policy file.`
          }
        />
        <Field
          name="maxTurns"
          label="Turn limit"
          type="number"
          min={1}
          placeholder={`${defaults.maxTurns}`}
        />
        <Field
          name="maxCost"
          label="Cost limit, in US dollars"
          type="number"
          min={0.01}
          step={0.01}
          placeholder={`${defaults.maxCost ?? 'No limit'}`}
        />
      </div>
      <details open={defaults.allowSend.length + defaults.tools.length > 0}>
        <summary>
          <ChevronRight /> More settings
        </summary>
        <div className="fields">
          <Field
            name="check"
            label="Check"
            placeholder={defaults.check ?? 'None'}
            hint="A command that must succeed for the run to count as done."
          />
          <Field
            name="allowSend"
            label="Send without asking to"
            placeholder={defaults.allowSend.join(', ') || 'No host'}
            hint={`Paying and accepting terms still ask.${always(defaults.allowSend)}`}
          />
          <Field
            name="profile"
            label="Browser profile"
            placeholder={defaults.profile ?? 'None'}
            hint="A name under which logins are kept between runs."
          />
          <Ticks
            name="tools"
            label="Tools"
            fixed={defaults.tools}
            choices={[
              ['bash', 'Shell'],
              ['editor', 'Text editor'],
            ]}
          />
          {secrets.length > 0 && (
            <Ticks name="secrets" label="Secrets" choices={secrets.map((name) => [name, name])} />
          )}
        </div>
      </details>
    </div>
  );
}

interface FieldProps extends ComponentProps<'input'> {
  label: string;
  hint?: string;
  options?: string[];
  lines?: boolean;
}

function Field({ label, hint, options, lines, ...input }: FieldProps): ReactNode {
  const id = useId();
  const shared = {
    id,
    className: 'input',
    spellCheck: false,
    autoCapitalize: 'off',
    'aria-describedby': hint && `${id}-hint`,
  };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {lines ? (
        <textarea {...shared} name={input.name} placeholder={input.placeholder} rows={1} />
      ) : (
        <input {...shared} list={options && `${id}-options`} {...input} />
      )}
      {options && (
        <datalist id={`${id}-options`}>
          {options.map((option) => (
            <option key={option} value={option} />
          ))}
        </datalist>
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

interface TicksProps {
  name: string;
  label: string;
  choices: [value: string, title: string][];
  /** Those that the server turns on for every task. */
  fixed?: string[];
}

function Ticks({ name, label, choices, fixed = [] }: TicksProps): ReactNode {
  return (
    <fieldset className="field">
      <legend>{label}</legend>
      <div className="ticks">
        {choices.map(([value, title]) => (
          <label key={value} className="cluster">
            <input
              type="checkbox"
              name={name}
              value={value}
              defaultChecked={fixed.includes(value)}
              disabled={fixed.includes(value)}
            />
            {title}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
