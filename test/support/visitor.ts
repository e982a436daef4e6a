/** A browser with no more than cookies. It follows no redirect by itself. */
export class Visitor {
  readonly cookies = new Map<string, string>();

  /** `base` is where the server listens, whatever its public address is. */
  constructor(public base: string) {}

  async get(path: string, init: RequestInit = {}): Promise<Response> {
    const cookie = [...this.cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(this.base + path, {
      redirect: "manual",
      ...init,
      headers: { cookie, ...init.headers },
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name = "", value] = /^([^=]+)=([^;]*)/.exec(line) ?? [];
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return response;
  }

  async text(path: string): Promise<string> {
    return (await this.get(path)).text();
  }

  async csrf(): Promise<string> {
    return /name="csrf" value="([^"]+)"/.exec(await this.text("/accounts"))?.[1] ?? "";
  }

  async post(path: string, fields: Record<string, string> = {}, headers = {}): Promise<Response> {
    const body = new URLSearchParams({ csrf: await this.csrf(), ...fields });
    return this.get(path, { method: "POST", body, headers });
  }

  /** Goes to the sandbox's page and picks someone. Resolves to the path that the sandbox sends the browser back to. */
  async authorize(login: string, start = "/sign-in"): Promise<string> {
    const page = (await this.get(start)).headers.get("location") ?? "";
    const back = await fetch(page, { method: "POST", body: new URLSearchParams({ login }), redirect: "manual" });
    return `/sign-in/done${new URL(back.headers.get("location") ?? "").search}`;
  }

  async signIn(login: string): Promise<this> {
    await this.get(await this.authorize(login));
    return this;
  }
}
