/** A scripted provider with every nesting mode of attributes and blocks, which no released provider has together. */
import { attribute, SCHEMA, schemaOf } from "./scripted.js";
import { scriptedProject } from "./scripted-project.js";

const MODES = ["single", "list", "set", "map"];
const INNER = [
  attribute("name", "string", "optional"),
  attribute("made", "string", "computed"),
  attribute("size", "number", "optional", "computed"),
];
const OBJECT = ["object", { name: "string", tags: ["list", "string"] }];

const nested = (name: string, mode: string, flags: string[], attributes: object[] = INNER) => ({
  ...attribute(name, undefined, ...flags),
  nested_type: { nesting: mode.toUpperCase(), attributes },
});

const NESTED = schemaOf(
  [
    attribute("id", "string", "computed"),
    attribute("null_text", "string", "computed"),
    attribute("anything", "dynamic", "computed"),
    attribute("null_object", OBJECT, "computed"),
    attribute("objects_by_key", ["map", ["list", OBJECT]], "computed"),
    ...["objects", "null_objects", "null_element"].map((name) => attribute(name, ["list", OBJECT], "computed")),
    ...MODES.flatMap((mode) => [
      nested(`chosen_${mode}`, mode, ["computed"]),
      nested(`null_${mode}`, mode, ["computed"]),
      nested(`given_${mode}`, mode, ["optional"]),
    ]),
    ...MODES.slice(1).map((mode) => nested(`empty_${mode}`, mode, ["optional", "computed"])),
    nested(
      "deep",
      "single",
      ["computed"],
      [...INNER, nested("list", "list", ["computed"]), nested("one", "single", ["computed"])],
    ),
  ],
  [...MODES, "group"].map((mode) => ({
    type_name: `block_${mode}`,
    nesting: mode.toUpperCase(),
    block: { attributes: INNER },
  })),
);

const element = (name: string) => ({ name, made: `made-${name}`, size: null });

/** What the provider chooses. The computed attributes that are not here are null. */
export const VALUES = {
  id: "chosen",
  objects: [
    { name: "a", tags: null },
    { name: null, tags: ["x"] },
  ],
  objects_by_key: { a: null, b: [{ name: "b", tags: [] }] },
  null_element: [null, { name: "a", tags: [] }],
  chosen_single: element("a"),
  chosen_list: [element("b"), element("a")],
  chosen_set: [element("a")],
  chosen_map: { for: element("a"), "b c": element("b") },
  empty_list: [],
  empty_set: [],
  empty_map: {},
  deep: { ...element("a"), list: null, one: null },
};

function stateFor(config) {
  const filled = (inner) => inner && { ...inner, made: "made", size: inner.size ?? 3 };
  const filledAll = (name: string, value) => {
    if (value === null || /single|group/.test(name)) return filled(value);
    if (Array.isArray(value)) return value.map(filled);
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, filled(inner)]));
  };
  const configured = Object.entries(config).filter(([name]) => /^(given|block)_/.test(name));
  return {
    ...config,
    ...VALUES,
    anything: "text",
    ...Object.fromEntries(configured.map(([name, value]) => [name, filledAll(name, value)])),
  };
}

const FULL = `
  given_single = { name = "a" }
  given_list   = [{ name = "a" }, { name = "b" }]
  given_set    = [{ name = "a" }, { name = "b" }]
  given_map    = { a = { name = "a" } }
  block_single { name = "a" }
  block_group { name = "a" }
  block_list { name = "a" }
  block_list { name = "b" }
  block_set { name = "a" }
  block_set { name = "b" }
  block_map "a" { name = "a" }
`;

/** In `mixed`, the first element of each collection configures an attribute that the provider chooses for the second. */
const SOURCE = `
resource "scripted_nested" "full" {${FULL}}
data "scripted_nested" "full" {${FULL}}
resource "scripted_nested" "bare" {}
resource "scripted_nested" "mixed" {
  given_list = [{ size = 1 }, { name = "b" }]
  given_set  = []
  block_list { size = 1 }
  block_list { name = "b" }
  block_set { size = 1 }
  block_set { name = "b" }
}
`;

export function nestedProject(core: string) {
  const schemas = { scripted_nested: NESTED };
  const overrides = {
    GetProviderSchema: () => ({
      ...SCHEMA,
      resource_schemas: schemas,
      data_source_schemas: schemas,
      list_resource_schemas: {},
    }),
    PlanResourceChange: ({ config }) => ({ planned_state: config && stateFor(config) }),
    ApplyResourceChange: ({ planned_state }) => ({ new_state: planned_state }),
    ReadDataSource: ({ config }) => ({ state: stateFor(config) }),
  };
  return scriptedProject(SOURCE, overrides, core);
}
