import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { IMAGE_LIMITS } from '../../src/actions/geometry.ts';
import { click, member, screenshot, textOf } from '../support/blocks.js';
import { pixelsOf, startDesk } from '../support/desk.js';
import { recorder } from '../support/recorder.js';

const drag = (from, to, text) => member('left_click_drag', { start_coordinate: from, coordinate: to, text });
const move = (coordinate) => member('mouse_move', { coordinate });

describe('in a page', () => {
  let page, desk;
  beforeAll(async () => {
    page = await recorder();
    desk = await startDesk(page.options);
  });
  afterAll(() => Promise.all([desk.close(), page.close()]));

  /** Runs the blocks on a new page, and returns the events of these types that it received. */
  async function received(types, ...blocks) {
    await page.show('');
    await desk.act(...blocks, screenshot());
    return page.events(...types);
  }

  test.each([
    ['left_click', 0, [1]],
    ['middle_click', 1, [1]],
    ['right_click', 2, [1]],
    ['double_click', 0, [1, 2]],
    ['triple_click', 0, [1, 2, 3]],
  ])('%s presses its button at the point', async (name, button, counts) => {
    const presses = await received(['mousedown'], member(name, { coordinate: [401, 333] }));
    expect(presses).toMatchObject(counts.map((count) => ({ x: 401, y: 333, button, count })));
  });

  test('clicks on one spot stay single, and a double click among them stays double', async () => {
    const double = member('double_click', { coordinate: [500, 400] });
    const presses = await received(
      ['mousedown'],
      click(500, 400),
      click(500, 400),
      click(501, 400),
      double,
      click(500, 400),
    );
    expect(presses.map(({ count }) => count)).toEqual([1, 1, 1, 1, 2, 1]);
  });

  test('every one of many double clicks registers', async () => {
    const blocks = Array.from({ length: 15 }, () => member('double_click', { coordinate: [520, 420] }));
    expect(await received(['dblclick'], ...blocks)).toHaveLength(15);
  });

  test('a click with no coordinate is where the pointer is', async () => {
    const clicks = await received(
      ['click'],
      move([222, 444]),
      member('left_click'),
      member('left_click', { coordinate: null }),
    );
    expect(clicks).toMatchObject([
      { x: 222, y: 444 },
      { x: 222, y: 444 },
    ]);
  });

  test('a click off the screen is refused, and the pointer stays', async () => {
    await received([], move([300, 300]));
    const { results, statuses } = await desk.batch(click(1280, 10), click(400, 400));
    expect(statuses).toEqual(['error', 'skipped']);
    expect(textOf(results[0])).toContain('1280x800');
    expect(textOf((await desk.act(member('cursor_position')))[0])).toBe('X=300,Y=300');
    expect(await page.events('mousedown')).toEqual([]);
  });

  test('a key is held for its own action alone', async () => {
    const events = await received(
      ['click', 'wheel'],
      member('left_click', { coordinate: [300, 300], text: 'ctrl+shift' }),
      member('scroll', { scroll_direction: 'down', scroll_amount: 1, text: 'ctrl' }),
      click(600, 300),
    );
    expect(events.map(({ held }) => held)).toEqual([['ctrl', 'shift'], ['ctrl'], []]);
  });

  test.each([
    ['up', 0, 3],
    ['down', 0, -3],
    ['left', 3, 0],
    ['right', -3, 0],
  ])('scroll %s turns the wheel one notch for each unit', async (direction, across, down) => {
    const scroll = member('scroll', {
      coordinate: [640, 410],
      scroll_direction: direction,
      scroll_amount: 3,
    });
    const wheels = await received(['wheel'], scroll);
    const notches = (field) => wheels.reduce((sum, wheel) => sum + wheel[field] / 120, 0);
    expect([notches('wheelDeltaX'), notches('wheelDeltaY')]).toEqual([across, down]);
    expect(wheels[0]).toMatchObject({ x: 640, y: 410 });
  });

  const DRAG_AND_DROP = `<div id="item" draggable="true" style="margin:50px;width:80px;height:80px;background:red"></div>
    <div id="zone" ondragover="event.preventDefault()" style="margin-left:700px;width:80px;height:80px;background:blue"></div>`;

  test.each([
    ['left_click_drag', (from, to) => [drag(from, to)]],
    [
      'left_mouse_down and left_mouse_up',
      (from, to) => [move(from), member('left_mouse_down'), move(to), member('left_mouse_up')],
    ],
  ])('%s drops an element on its target', async (_, blocks) => {
    await page.show(DRAG_AND_DROP);
    const [from, to] = [await page.middle('item'), await page.middle('zone')];
    for (let count = 0; count < 3; count++) await desk.see(...blocks(from, to));
    expect(await page.events('drop')).toMatchObject(Array(3).fill({ x: to[0], y: to[1] }));
  });

  test('a drag sets a slider', async () => {
    await page.show('<input id="slider" type="range" value="50" step="25" style="margin:100px;width:800px">');
    const [x, y] = await page.middle('slider');
    await desk.see(drag([x, y], [x + 200, y]));
    expect(await page.read('slider.value')).toBe('75');
  });

  test('a failed block leaves no button down, and says so', async () => {
    await page.show('');
    const { results } = await desk.batch(
      move([350, 350]),
      member('left_mouse_down'),
      member('key', { text: 'nosuchkey' }),
    );
    expect(textOf(results[2])).toMatch(/button/i);
    await desk.see();
    expect((await page.events('mousedown', 'mouseup')).map(({ type }) => type)).toEqual([
      'mousedown',
      'mouseup',
    ]);
  });
});

test.each([
  [800, 600, 'high'],
  [1080, 1920, 'standard'],
  [3440, 1440, 'high'],
  [3840, 2160, 'high'],
])(
  'a point in the picture of a %ix%i screen hits what the picture shows there',
  async (width, height, tier) => {
    const page = await recorder();
    const desk = await startDesk(
      { ...page.options, size: { width, height } },
      { imageLimits: IMAGE_LIMITS[tier] },
    );
    onTestFinished(() => Promise.all([desk.close(), page.close()]));
    await page.show(
      '<div id="dot" style="position:fixed;right:31px;bottom:27px;width:7px;height:7px;background:#f00" onclick="hit=true"></div>',
      'window.hit = false',
    );

    const picture = await desk.see(move([1, 1]));
    const red = [];
    for (let y = picture.height - 100; y < picture.height; y++) {
      for (let x = picture.width - 100; x < picture.width; x++)
        if (picture.at(x, y).startsWith('#ff0')) red.push([x, y]);
    }
    const [x, y] = [0, 1].map((axis) =>
      Math.round(red.reduce((sum, point) => sum + point[axis], 0) / red.length),
    );
    const [, position] = await desk.act(click(x, y), member('cursor_position'), screenshot());
    expect(await page.read('hit')).toBe(true);
    expect(textOf(position)).toBe(`X=${x},Y=${y}`);

    const zoomed = await desk.act(member('zoom', { region: [x - 8, y - 5, x + 8, y + 5] }));
    const zoom = await pixelsOf(zoomed[0]);
    expect(zoom.width <= picture.width && zoom.height <= picture.height).toBe(true);
    expect([zoom.at(zoom.width >> 1, zoom.height >> 1), zoom.at(1, 1)]).toEqual(['#ff0000', '#ffffff']);
  },
);

test('a drag moves a file into a folder in the file manager', async () => {
  const desk = await startDesk({ files: { 'inbox/.keep': '', 'letter.txt': 'Dear' }, open: ['files'] });
  onTestFinished(() => desk.close());
  await desk.see(drag([230, 162], [230, 134]));
  await expect.poll(() => existsSync(join(desk.workspace, 'inbox/letter.txt'))).toBe(true);
});
