#!/usr/bin/env node
import { Command } from 'commander';
import { codeOf } from '../../errors.ts';
import { demoCommand } from './demo.ts';
import { doctorCommand } from './doctor.ts';
import { execCommand } from './exec.ts';
import { reportFailure } from './failure.ts';
import { mcpCommand } from './mcp.ts';
import { policyCommand } from './policy.ts';
import { recipeCommands } from './recipes.ts';
import { serveCommand } from './serve.ts';
import { runsCommand } from './runs.ts';
import { runCommands } from './run.ts';
import { workerCommand } from './worker.ts';

// Each command's file only declares its flags. The code behind it is imported when it runs,
// so that `--help` and `runs list` start at once.
const program = new Command('deskhand')
  .description('An isolated desktop for Claude, where every action is checked, exact and on record.')
  .exitOverride();

// Declaring the other commands would take longer than listing the runs.
if (process.argv[2] !== 'runs') {
  demoCommand(program);
  runCommands(program);
  recipeCommands(program);
  execCommand(program);
  mcpCommand(program);
  serveCommand(program);
  workerCommand(program);
  policyCommand(program);
  doctorCommand(program);
}
runsCommand(program);

// A reader that has had enough, such as `head`, is no failure.
process.stdout.on('error', (error) => codeOf(error) === 'EPIPE' || reportFailure(error));

// Not awaited: the built command is CommonJS.
program.parseAsync().catch(reportFailure);
