/** What each route takes and gives, by the OpenAPI document. A wrong route, parameter or field fails tsc. */
import type { paths } from "./schema.generated";

export type Method = "get" | "post" | "put" | "patch" | "delete";

/** The routes that have this method, such as `sessions/{id}/stop`. */
export type Route<M extends Method> = {
  [R in keyof paths]: paths[R][M] extends undefined ? never : R;
}[keyof paths];

type Json<Part> = Part extends { content: { "application/json": infer Value } } ? Value : never;

type Body<Operation> = Operation extends { requestBody: infer Given }
  ? { body: Json<Given> }
  : Operation extends { requestBody?: infer Given }
    ? { body?: Json<Given> }
    : never;

type Parameters<Operation> = Operation extends { parameters: infer All }
  ? Omit<All, "header" | "cookie">
  : never;

/** What a request to a route takes. `path` fills the braces of the route. */
export type Options<M extends Method, R extends keyof paths> = Parameters<paths[R][M]> &
  Body<paths[R][M]> & {
    /** The machine that is to answer, if not this one. */
    machine?: string | null;
    /** A file to send as it is, in place of a JSON body. */
    file?: Blob;
    signal?: AbortSignal;
  };

/** The options as a function's last argument, which may be left out where the route needs none. */
export type Given<M extends Method, R extends keyof paths> =
  Record<never, never> extends Options<M, R> ? [options?: Options<M, R>] : [options: Options<M, R>];

export type Reply<M extends Method, R extends keyof paths> = paths[R][M] extends { responses: infer All }
  ? [Json<All[keyof All]>] extends [never]
    ? undefined
    : Json<All[keyof All]>
  : never;
