import { z } from 'zod';
import type { Route } from './route.ts';
import { failure } from './schemas.ts';

function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

const json = (schema: z.ZodType): object => ({ 'application/json': { schema: schemaOf(schema) } });

function operationOf({ path, summary, body, query, reply }: Route): object {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => {
    return { name, in: 'path', required: true, schema: { type: 'string' } };
  });
  const inQuery = Object.entries((query && schemaOf(query).properties) ?? {}).map(([name, schema]) => {
    return { name, in: 'query', schema };
  });
  const content = Array.isArray(reply) ? Object.fromEntries(reply.map((type) => [type, {}])) : json(reply);
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    ...(body && { requestBody: { required: !body.safeParse({}).success, content: json(body) } }),
    responses: {
      200: { description: 'Done.', content },
      default: { $ref: '#/components/responses/failure' },
    },
  };
}

export function openApiOf(routes: readonly Route[], version: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes)
    (paths[route.path.replace(/:(\w+)/g, '{$1}')] ??= {})[route.method] = operationOf(route);
  return {
    openapi: '3.1.0',
    info: { title: 'deskhand', version },
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { failure: { description: 'Why it was not done.', content: json(failure) } },
    },
  };
}
