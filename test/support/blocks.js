let count = 0;

/** A call of a custom tool, such as `open`. */
export const tool = (name, input = {}) => ({ type: 'tool_use', id: `toolu_${++count}`, name, input });

/** A call of one of the computer toolset's members. */
export const member = (name, input) => ({ ...tool(name, input), toolset_name: 'computer' });

export const click = (x, y) => member('left_click', { coordinate: [x, y] });
export const type = (text) => member('type', { text });
export const key = (text) => member('key', { text });
export const screenshot = () => member('screenshot');
export const open = (target) => tool('open', { target });

/** All the text of a tool result. */
export const textOf = (result) => result.content.map((block) => block.text ?? '').join('');

/** The bytes of a tool result's image. */
export const imageOf = (result) =>
  Buffer.from(result.content.find((block) => block.type === 'image').source.data, 'base64');
