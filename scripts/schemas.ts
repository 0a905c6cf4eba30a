import { writeFileSync } from "node:fs";
import { jsonSchema, schemas } from "../extensions/config/schema/index.ts";

for (const [name, schema] of Object.entries(schemas)) {
	writeFileSync(new URL(`../schemas/${name}.json`, import.meta.url), jsonSchema(schema));
}
