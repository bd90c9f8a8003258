/** Configurations that send secrets to providers by random ways: from many sources, through functions and modules. */
import { requiring } from "../harness.js";
import type { Random } from "./random.js";

/** Each takes an expression for a string, and gives another. */
const FUNCTIONS = [
  (x) => x,
  (x) => `"host=db;pwd=\${${x}};ssl=on"`,
  (x) => `upper(${x})`,
  (x) => `strrev(${x})`,
  (x) => `substr(${x}, 2, 40)`,
  (x) => `join("|", split("q", ${x}))`,
  (x) => `indent(4, "key:\\n\${${x}}")`,
  (x) => `base64encode(${x})`,
  (x) => `base64gzip(${x})`,
  (x) => `sha256("salt-\${${x}}")`,
  (x) => `urlencode("a b&\${${x}}")`,
  (x) => `jsonencode({ user = "app", password = ${x} })`,
  (x) => `yamlencode({ list = [${x}] })`,
  (x) => `format("%s-%03d", ${x}, 7)`,
  (x) => `(var.open == "" ? "none" : ${x})`,
  (x) => `try(var.open.missing, ${x})`,
  (x) => `lookup(merge({ a = "open" }, { b = ${x} }), "b")`,
  (x) => `[for each in ["open", ${x}] : "<\${each}>"][1]`,
  (x) => `one([{ a = ${x} }][*].a)`,
  (x) => `"%{ for each in [${x}] }\${each};%{ endfor }"`,
];

/** Each gives the block `name`, with the expression `x` in one of its arguments. */
const SINKS = [
  (name, x) => `resource "null_resource" "${name}" {\n  triggers = { value = ${x}, name = "${name}" }\n}`,
  (name, x) => `resource "null_resource" "${name}" {\n  triggers = { (${x}) = "${name}" }\n}`,
  (name, x) => `resource "random_pet" "${name}" {\n  keepers = merge({ name = "${name}" }, { value = ${x} })\n}`,
  (name, x) =>
    `resource "local_file" "${name}" {\n  filename = "out/${name}"\n  content = <<-EOT\n    start\n      \${${x}}\n  EOT\n}`,
  (name, x) => `resource "random_shuffle" "${name}" {\n  input = ["${name}", ${x}]\n}`,
  (name, x) =>
    `resource "random_id" "${name}" {\n  for_each = { a = "open", b = ${x} }\n  byte_length = 8\n  keepers = { ${name} = each.value, key = each.key }\n}`,
  (name, x) =>
    `data "template_file" "${name}" {\n  template = "${name}:\\n  $\${indent(2, a)}"\n  vars = { a = ${x} }\n}`,
  (name, x) =>
    `data "cloudinit_config" "${name}" {\n  dynamic "part" {\n    for_each = ["${name}", ${x}]\n    content {\n      content = part.value\n    }\n  }\n}`,
];

const PROVIDERS = requiring({ null: "3.3.0", random: "3.9.0", local: "2.9.0", template: "2.2.0", cloudinit: "2.4.0" });

const CHARACTERS = [..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"];
const SPECIAL_CHARACTERS = [..." \"\\/&<+=é'#"];

function secretText(random: Random) {
  const word = () => `Z${random.several(9, 12, () => random.pick(CHARACTERS)).join("")}7`;
  return random.pick([word(), `${word()}${random.pick(SPECIAL_CHARACTERS)}${word()}`, `${word()}\n${word()}\n`]);
}

/** The files, arguments and environment of a command. */
class Planting {
  readonly files: Record<string, string> = { "main.tf": `${PROVIDERS}variable "open" { default = "open" }\n` };
  readonly args: string[] = [];
  readonly env: Record<string, string> = {};
  readonly secrets: string[] = [];

  constructor(
    private readonly random: Random,
    private readonly values: Random,
  ) {}

  private add(file: string, text: string) {
    this.files[file] = `${this.files[file] ?? ""}${text}\n`;
  }

  /** Declares a secret, and returns the expression for it. */
  source(name: string): string {
    const text = secretText(this.values);
    const quoted = JSON.stringify(text);
    this.secrets.push(text);
    const variable = (rest = "") => {
      this.add("main.tf", `variable "${name}" {\n  sensitive = true\n  ${rest}\n}`);
      return `var.${name}`;
    };
    const ways = {
      environment: () => {
        this.env[`TF_VAR_${name}`] = text;
        return variable();
      },
      option: () => {
        this.args.push("-var", `${name}=${text}`);
        return variable();
      },
      file: () => {
        this.add(`${name}.auto.tfvars`, `${name} = ${quoted}`);
        return variable();
      },
      jsonFile: () => {
        this.add(`${name}.auto.tfvars.json`, `{"${name}": ${quoted}}`);
        return variable();
      },
      namedFile: () => {
        this.add(`my ${name}.tfvars`, `${name} = { user = "u", password = ${quoted} }`);
        this.args.push(`-var-file=my ${name}.tfvars`);
        return `${variable("type = object({ user = string, password = string })")}.password`;
      },
      default: () => variable(`default = ${quoted}`),
      literal: () => `sensitive(${quoted})`,
      readFromFile: () => {
        this.files[`${name}.txt`] = text;
        return `sensitive(file("${name}.txt"))`;
      },
    };
    return this.random.pick(Object.values(ways))();
  }

  /** Sends a value through a local or a module, and returns the expression for what comes out. */
  route(name: string, x: string): string {
    const apply = this.random.pick(FUNCTIONS);
    if (this.random.chance(50)) {
      this.add("main.tf", `locals {\n  ${name} = { other = "open", value = ${apply(x)} }\n}`);
      return `local.${name}.value`;
    }
    this.add("main.tf", `module "${name}" {\n  source = "./${name}"\n  count = 1\n  given = { value = ${x} }\n}`);
    this.add(`${name}/main.tf`, `${PROVIDERS}variable "given" {}\nvariable "open" { default = "open" }`);
    this.add(`${name}/main.tf`, `output "value" { value = ${apply("var.given.value")} }`);
    this.add(`${name}/main.tf`, this.random.pick(SINKS)(`${name}_inner`, "var.given.value"));
    return `module.${name}[0].value`;
  }

  plant(name: string) {
    let x = this.source(name);
    for (let step = this.random.below(3); step > 0; step--) x = this.route(`${name}_${step}`, x);
    this.add("main.tf", this.random.pick(SINKS)(name, this.random.pick(FUNCTIONS)(x)));
  }
}

/** The same `random` gives the same configuration, and `generation` picks the secrets that it gets. */
export function plantSecrets(random: Random, generation: string, count = 10) {
  const planting = new Planting(random.fork("shape"), random.fork(generation));
  for (let index = 0; index < count; index++) planting.plant(`s${index}`);
  return planting;
}
