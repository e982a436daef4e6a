import type { z } from "zod";

/** Data on the last line of a text of Relic's, which GitHub does not show. A lost store is rebuilt from it. */
export function hiddenRecord<T>(name: string, schema: z.ZodType<T>) {
  const marker = new RegExp(`^<!-- relic:${name} v1 ([\\w-]+) -->$`);
  return {
    write: (record: unknown) =>
      `<!-- relic:${name} v1 ${Buffer.from(JSON.stringify(schema.parse(record))).toString("base64url")} -->`,
    /** The caller must check that the app wrote and last edited the text. */
    read(body: string): T | undefined {
      const text = body.trimEnd();
      const encoded = marker.exec(text.slice(text.lastIndexOf("\n") + 1))?.[1];
      if (encoded === undefined) return undefined;
      try {
        return schema.parse(JSON.parse(Buffer.from(encoded, "base64url").toString()));
      } catch {
        return undefined;
      }
    },
  };
}
