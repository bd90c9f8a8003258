/** Where the placeholders are in calls that have been masked. */
import { ensure } from "../collections.js";
import type { DecodedCall } from "../model/records.js";
import { addressText } from "../model/subject.js";
import { carriesSchemas } from "../protocol/methods.js";
import { forEachField, SIDES } from "../protocol/slots.js";
import { formatPath, stepName } from "../values/path.js";
import { secretsOfText, secretsOfValue } from "../values/template.js";
import { forEachLeaf } from "../values/value.js";
import { holdsResourceData, pathInValue } from "./marks.js";

/** One place at which a secret is masked, in however many calls. */
export interface MaskedPlace {
  /** An address or, where that is not known, a type. It may also be a provider or a session. */
  readonly subject: string;
  /** An attribute's path, or the name of something else, such as `diagnostics[0].detail`. */
  readonly path: string;
  /** How often it is masked there. */
  count: number;
}

export class MaskedPlaces {
  private readonly placesById = new Map<number, Map<string, MaskedPlace>>();

  /** The ids of the secrets that have a place, in order. */
  get ids(): number[] {
    return [...this.placesById.keys()].sort((a, b) => a - b);
  }

  placesOf(id: number): MaskedPlace[] {
    return [...(this.placesById.get(id)?.values() ?? [])];
  }

  addCall(decoded: DecodedCall): void {
    const { call, context } = decoded;
    const subject = addressText(call) ?? (call.typeName || call.provider);
    this.addText(subject, "status message", call.statusMessage);
    if (carriesSchemas(call.method)) return;
    for (const side of SIDES) {
      for (const message of decoded[side]) {
        forEachField(context, side, message, (value, place) =>
          forEachLeaf(value, (leaf, path) => {
            const ids = [...secretsOfValue(leaf), ...path.flatMap((step) => secretsOfText(stepName(step)))];
            if (ids.length === 0) return;
            const inValue = holdsResourceData(place) ? formatPath(pathInValue(place, path)) : "";
            this.add(ids, subject, inValue || formatPath([...place.path, ...path]).slice(1));
          }),
        );
      }
    }
  }

  addText(subject: string, name: string, text: string): void {
    this.add(secretsOfText(text), subject, name);
  }

  private add(ids: readonly number[], subject: string, path: string): void {
    for (const id of ids) {
      const places = ensure(this.placesById, id, () => new Map<string, MaskedPlace>());
      ensure(places, `${subject} ${path}`, () => ({ subject, path, count: 0 })).count++;
    }
  }
}
