// `npm start`: sets up whatever is missing, then is the deskhand command. With no arguments it runs the demo.
import { setUp } from './set-up.js';

if (process.argv.length === 2) process.argv.push('demo');
const needsNoDesktop = /^(doctor|runs|policy|record|help|-.*)$/.test(process.argv[2]);
await setUp(needsNoDesktop ? undefined : 'desktop');

// npm has moved to the checkout, but the paths that the user typed start where the user is.
process.chdir(process.env.INIT_CWD ?? '.');
await import('../dist/surfaces/cli/main.cjs');
