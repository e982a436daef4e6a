import { type DocumentNode, Kind, type NameNode, OperationTypeNode, parse, print, visit } from "graphql";
import type { GraphqlError } from "./client.js";
import type { Answer } from "./query.js";

export interface GraphqlRequest {
  query: string;
  variables: Record<string, unknown>;
}

export interface GraphqlAnswer {
  data?: Answer | null | undefined;
  errors?: GraphqlError[];
}

const prefixOf = (index: number) => `q${index}_`;

/** Gives a query's variables, fragments and root fields names that no other query has. */
function prefixed(query: string, prefix: string): DocumentNode {
  const renamed = ({ value }: NameNode): NameNode => ({ kind: Kind.NAME, value: prefix + value });
  const rename = { leave: (node: { name: NameNode }) => ({ ...node, name: renamed(node.name) }) };
  return visit(parse(query, { noLocation: true }), {
    ...{ Variable: rename, FragmentSpread: rename, FragmentDefinition: rename },
    OperationDefinition: {
      leave(operation) {
        const selections = operation.selectionSet.selections.map((field) => {
          if (field.kind !== Kind.FIELD) throw new Error("A query with a fragment at its root cannot be combined.");
          return { ...field, alias: renamed(field.alias ?? field.name) };
        });
        return { ...operation, selectionSet: { ...operation.selectionSet, selections } };
      },
    },
  });
}

/** One query that asks all that these do. */
export function combineQueries(requests: readonly GraphqlRequest[]): GraphqlRequest {
  const definitions = requests.flatMap(({ query }, index) => prefixed(query, prefixOf(index)).definitions);
  const operations = definitions.filter((each) => each.kind === Kind.OPERATION_DEFINITION);
  const combined = {
    ...({ kind: Kind.OPERATION_DEFINITION, operation: OperationTypeNode.QUERY } as const),
    variableDefinitions: operations.flatMap(({ variableDefinitions = [] }) => variableDefinitions),
    selectionSet: { kind: Kind.SELECTION_SET, selections: operations.flatMap((each) => each.selectionSet.selections) },
  } as const;
  const fragments = definitions.filter(({ kind }) => kind === Kind.FRAGMENT_DEFINITION);
  const variables = requests.flatMap((request, index) =>
    Object.entries(request.variables).map(([name, value]) => [prefixOf(index) + name, value]),
  );
  return {
    query: print({ kind: Kind.DOCUMENT, definitions: [combined, ...fragments] }).replace(/\n\s*/g, " "),
    variables: Object.fromEntries(variables),
  };
}

/** The part of a combined query's answer that belongs to one of its queries. An error with no path belongs to all. */
export function partOfAnswer({ data, errors = [] }: GraphqlAnswer, index: number): GraphqlAnswer {
  const prefix = prefixOf(index);
  const own = Object.entries(data ?? {}).filter(([alias]) => alias.startsWith(prefix));
  return {
    data: data && Object.fromEntries(own.map(([alias, value]) => [alias.slice(prefix.length), value])),
    errors: errors.flatMap((error) => {
      if (!error.path) return [error];
      const [root, ...rest] = error.path;
      return String(root).startsWith(prefix) ? [{ ...error, path: [String(root).slice(prefix.length), ...rest] }] : [];
    }),
  };
}
