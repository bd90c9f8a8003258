/** Where the placeholders are in calls that have been masked. */
import { ensure, groupBy, sum } from "../collections.js";
import { parseAddress } from "../model/address.js";
import type { DecodedCall } from "../model/records.js";
import { addressText } from "../model/subject.js";
import { carriesSchemas } from "../protocol/methods.js";
import { forEachField, holdsRawState, type Place, SIDES } from "../protocol/slots.js";
import { formatPath, stepName } from "../values/path.js";
import { secretsOfText, secretsOfValue } from "../values/template.js";
import { forEachLeaf, type Value } from "../values/value.js";
import { holdsResourceData, pathInValue, placeName } from "./marks.js";

/** One place at which a secret is masked, in however many calls. */
export interface MaskedPlace {
  /** An address or, where that is not known, a type. It may also be a provider or a session. */
  readonly subject: string;
  /** An attribute's path, or the name of something else, such as `diagnostics[0].detail`. */
  readonly path: string;
  /** How often it is masked there. */
  count: number;
}

/** A call without an address has only its type, and raw state does not tell a map's key from an attribute. */
interface FoundPlace extends MaskedPlace {
  /** The same for the places that differ only in those ways. */
  readonly kind: string;
  readonly isVague: boolean;
}

export class MaskedPlaces {
  private readonly placesById = new Map<number, Map<string, FoundPlace>>();

  /** The ids of the secrets that have a place, in order. */
  get ids(): number[] {
    return [...this.placesById.keys()].sort((a, b) => a - b);
  }

  /** A vague place is counted with the first one that says more. */
  placesOf(id: number): MaskedPlace[] {
    const kinds = groupBy(this.placesById.get(id)?.values() ?? [], ({ kind }) => kind);
    return [...kinds.values()].flatMap((places) => {
      const exact = places.filter(({ isVague }) => !isVague);
      const vagueCount = exact.length > 0 ? sum(places.filter(({ isVague }) => isVague).map(({ count }) => count)) : 0;
      return (exact.length > 0 ? exact : places).map(({ subject, path, count }, index) => ({
        subject,
        path,
        count: index === 0 ? count + vagueCount : count,
      }));
    });
  }

  addCall(decoded: DecodedCall): void {
    const { call, context } = decoded;
    const address = addressText(call);
    const subject = address ?? (call.typeName || call.provider);
    this.addText(subject, "status message", call.statusMessage);
    if (carriesSchemas(call.method)) return;

    const addField = (value: Value, place: Place): void =>
      forEachLeaf(value, (leaf, pathInField) => {
        const ids = [...secretsOfValue(leaf), ...pathInField.flatMap((step) => secretsOfText(stepName(step)))];
        if (ids.length === 0) return;
        const inValue = holdsResourceData(place) ? pathInValue(place, pathInField) : [];
        const path = formatPath(inValue) || formatPath([...place.path, ...pathInField]).slice(1);
        const kind = inValue.length > 0 ? placeName(call.typeName || call.provider, inValue) : `${subject} ${path}`;
        this.add(ids, { subject, path, kind, isVague: !address || holdsRawState(place.field) });
      });
    for (const side of SIDES) {
      for (const message of decoded[side]) forEachField(context, side, message, addField);
    }
  }

  /** `value` is that of an object or an output in state. */
  addValue(subject: string, value: Value): void {
    const typeName = parseAddress(subject)?.typeName ?? subject;
    forEachLeaf(value, (leaf, path) => {
      const ids = [...secretsOfValue(leaf), ...path.flatMap((step) => secretsOfText(stepName(step)))];
      this.add(ids, { subject, path: formatPath(path), kind: placeName(typeName, path), isVague: true });
    });
  }

  addText(subject: string, name: string, text: string): void {
    this.add(secretsOfText(text), { subject, path: name, kind: `${subject} ${name}`, isVague: false });
  }

  private add(ids: readonly number[], place: Omit<FoundPlace, "count">): void {
    for (const id of ids) {
      const places = ensure(this.placesById, id, () => new Map<string, FoundPlace>());
      ensure(places, `${place.subject} ${place.path} ${place.isVague}`, () => ({ ...place, count: 0 })).count++;
    }
  }
}
