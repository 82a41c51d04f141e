import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { deskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { startModel } from '../support/model.js';
import { mark, sharedDesktop } from '../support/tasks.js';

// Every client here is given its address and its way to sign in, so none looks for credentials by itself.

const desk = sharedDesktop();
const signed = { awsRegion: 'us-east-1', awsAccessKey: 'DUMMYKEY' };
const google = (getRequestHeaders) => ({
  region: 'global',
  projectId: 'dummy',
  authClient: { getRequestHeaders },
});
const on = (platform, options) => ({
  platform,
  client: (model) => ({ ...options, baseURL: model.baseUrl(platform) }),
});

test.for([
  ['bedrock', 'claude-opus-5-6', { ...signed, awsSecretAccessKey: 'dummy' }, '/bedrock/v1/messages', /^AWS4/],
  [
    'bedrock',
    'us.anthropic.claude-sonnet-4-6',
    { ...signed, awsSecretKey: 'dummy' },
    '/invoke-with-response-stream',
    /^AWS4/,
  ],
  [
    'vertex',
    'claude-opus-5-6',
    google(() => new Headers({ authorization: 'Bearer dummy' })),
    ':streamRawPredict',
    /dummy/,
  ],
  ['foundry', 'claude-opus-5', { apiKey: 'dummy' }, '/foundry/v1/messages', /dummy/],
  [
    'aws',
    'claude-opus-5-6',
    { apiKey: 'dummy', awsRegion: 'us-east-1', workspaceId: 'dummy' },
    '/aws/v1/messages',
    /dummy/,
  ],
])(
  '%s runs %s through its own client, and retries a broken stream',
  async ([platform, id, options, path, key]) => {
    const script = [{ content: [mark('broken')], fault: { stream: 'error' } }, [mark('whole')], 'Done.'];
    const { summary, marks, model } = await desk.run(script, { model: id, ...on(platform, options) });

    const [request] = model.requests;
    expect([summary.status, marks, model.rejections]).toEqual(['done', ['whole'], []]);
    expect(summary.costUsd).toBeGreaterThan(0);
    expect(request.path).toContain(path);
    expect(request.headers.authorization ?? request.headers['x-api-key']).toMatch(key);
  },
);

const none = () => Promise.reject(new Error('None was found.'));

test.for([
  [
    'bedrock',
    { apiKey: null, awsRegion: 'us-east-1', providerChainResolver: () => Promise.resolve(none) },
    /AWS_BEARER_TOKEN_BEDROCK/,
  ],
  ['vertex', google(none), /gcloud auth/],
  ['vertex', { ...google(none), region: null }, /CLOUD_ML_REGION/],
  ['foundry', {}, /ANTHROPIC_FOUNDRY_API_KEY/],
  ['aws', { apiKey: 'dummy', awsRegion: 'us-east-1' }, /ANTHROPIC_AWS_WORKSPACE_ID/],
])('%s says what to set when something is missing', async ([platform, options, advice]) => {
  await expect(desk.run([], on(platform, options))).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringMatching(advice),
  });
});

test("the command line knows the errors of a platform's own copy of the SDK", async () => {
  const model = await startModel([{ fault: { status: 529 } }, 'Done.']);
  const env = { ANTHROPIC_FOUNDRY_BASE_URL: model.baseUrl('foundry'), ANTHROPIC_FOUNDRY_API_KEY: 'dummy' };

  const flags = ['--platform', 'foundry', '--model', 'claude-opus-5'];
  const { status, stderr } = await deskhand(['run', 'Do it.', ...flags], { env });

  expect([status, stderr]).toEqual([0, expect.stringContaining('The API is overloaded')]);
});

test('a platform whose package is not installed says which to install', async () => {
  const root = folder();
  for (const name of ['dist', 'package.json']) cpSync(name, join(root, name), { recursive: true });
  mkdirSync(join(root, 'node_modules/@anthropic-ai'), { recursive: true });
  for (const name of [
    ...readdirSync('node_modules').filter((each) => each !== '@anthropic-ai'),
    '@anthropic-ai/sdk',
  ])
    symlinkSync(resolve('node_modules', name), join(root, 'node_modules', name));

  const { status, stderr } = await deskhand(['run', 'Do it.', '--platform', 'foundry'], {
    main: join(root, 'dist/surfaces/cli/main.cjs'),
  });

  expect([status, stderr]).toEqual([2, expect.stringContaining('npm install @anthropic-ai/foundry-sdk')]);
});
