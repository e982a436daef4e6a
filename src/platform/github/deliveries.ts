import { timeOf } from "./answers.js";
import type { Client } from "./client.js";

export interface Delivery {
  /** An int64, which can be too large for a number. */
  id: string;
  guid: string;
  event: string;
  delivered_at: number;
  status_code: number | null;
  repository_id?: number | null;
}

/** The App's webhook deliveries since a time, a page at a time, newest first. */
export async function* deliveriesSince(app: Client, since: number): AsyncGenerator<Delivery[]> {
  for await (const { page } of app.pages("GET /app/hook/deliveries", {})) {
    const recent = page
      .map(({ id, guid, event, delivered_at, status_code, repository_id }) => ({
        id: String(id),
        guid,
        event,
        delivered_at: timeOf(delivered_at),
        status_code,
        repository_id: repository_id === null ? null : Number(repository_id),
      }))
      .filter(({ delivered_at }) => delivered_at >= since);
    yield recent;
    if (recent.length < page.length) return;
  }
}

export async function redeliver(app: Client, id: string): Promise<void> {
  // The route's type says `number`, which would round a large id. Octokit writes the text into the path as it is.
  await app.rest("POST /app/hook/deliveries/{delivery_id}/attempts", { delivery_id: id as unknown as number });
}
