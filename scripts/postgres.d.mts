export interface Postgres {
  url: string;
  restart(options?: { immediate?: boolean }): Promise<void>;
  stop(): Promise<void>;
}

export function startPostgres(): Promise<Postgres>;
