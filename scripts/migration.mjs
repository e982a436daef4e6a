// With a NAME, writes the migration that takes the existing ones to prisma/schema.prisma.
// With none, prints that SQL and exits 1 if there is any.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PGlite } from "@electric-sql/pglite";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import * as bindings from "@prisma/schema-engine-wasm/schema_engine_bg";
import { PrismaPGlite } from "pglite-prisma-adapter";

const prismaDir = fileURLToPath(new URL("../prisma", import.meta.url));
const migrationsDir = join(prismaDir, "migrations");

// The package's own entry point imports its .wasm as a module, which Node does only behind a flag.
async function loadSchemaEngine() {
  const file = new URL("schema_engine_bg.wasm", import.meta.resolve("@prisma/schema-engine-wasm"));
  const { instance } = await WebAssembly.instantiate(readFileSync(file), { "./schema_engine_bg.js": bindings });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  return bindings.SchemaEngine;
}

async function driftAfter(migrations) {
  const pglite = await PGlite.create();
  try {
    for (const name of migrations) await pglite.exec(readFileSync(join(migrationsDir, name, "migration.sql"), "utf8"));
    const schema = { path: "schema.prisma", content: readFileSync(join(prismaDir, "schema.prisma"), "utf8") };
    const engine = await (await loadSchemaEngine()).new(
      { datamodels: [[schema.path, schema.content]] },
      () => {},
      bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(pglite)),
    );
    const { exitCode, stdout } = await engine.diff({
      from: { tag: "schemaDatasource", files: [schema], configDir: prismaDir },
      to: { tag: "schemaDatamodel", files: [schema] },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? null : `${stdout.trim()}\n`;
  } finally {
    await pglite.close();
  }
}

const name = process.argv[2];
if (name !== undefined && !/^[a-z][a-z0-9_]*$/.test(name)) {
  console.error("Name the migration with lower-case letters, digits and underscores, such as add_waivers.");
  process.exit(2);
}

mkdirSync(migrationsDir, { recursive: true });
const existing = readdirSync(migrationsDir)
  .filter((entry) => /^\d{4}_/.test(entry))
  .sort();
const drift = await driftAfter(existing);

if (drift === null) {
  console.log("The migrations match the schema.");
} else if (name === undefined) {
  console.log(drift);
  console.error("The schema has changes that no migration makes. Run: npm run migration -- NAME");
  process.exitCode = 1;
} else {
  const folder = `${String(Number.parseInt(existing.at(-1) ?? "0", 10) + 1).padStart(4, "0")}_${name}`;
  mkdirSync(join(migrationsDir, folder));
  writeFileSync(join(migrationsDir, folder, "migration.sql"), drift);
  console.log(`Wrote prisma/migrations/${folder}/migration.sql`);
}
