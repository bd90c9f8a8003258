/** Writes the generated files. `npm run generate` runs this. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generatedFiles } from "./generated.js";
import { ROOT } from "./toolbox.js";

for (const [file, content] of generatedFiles()) writeFileSync(join(ROOT, file), content);
