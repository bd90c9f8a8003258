/** Finds what `probe` takes its seeds from, and which of the providers in that the build is. */
import { existsSync } from "node:fs";
import { TfwireError } from "../errors.js";
import { openIndexed } from "../fixture/open.js";
import { selectSessions } from "../model/selection.js";
import type { Build } from "../plugin/install.js";
import { recordingToRead } from "../store/location.js";
import type { StoredRecording } from "../store/stored-recording.js";
import { fullAddress } from "../terraform/provider-address.js";
import { defaultFlavour } from "../terraform/workspace.js";
import { chooseProvider, providerOfBuild } from "../verify/choose-provider.js";
import { unusableFile } from "./file-argument.js";
import { progress, remark, shortPath } from "./output.js";
import { namedSecrets, type SecretOptions } from "./reading.js";

export interface SeedSourceOptions extends SecretOptions {
  readonly db?: string;
  readonly session?: string;
  readonly fromSchema?: boolean;
}

export interface SeedSource {
  /** Undefined if the seeds are to be made from the schema. The caller has to close it. */
  readonly source?: StoredRecording;
  readonly provider: string | undefined;
  readonly sessions?: readonly number[];
}

function fromSchema({ address }: Build, why: string): SeedSource {
  remark(`making seeds from the schema${why}`);
  return { provider: address && fullAddress(address, defaultFlavour(address)) };
}

/** A file that the user names must have the provider. The recording that happens to be here need not. */
export async function openSeedSource(
  file: string | undefined,
  build: Build,
  options: SeedSourceOptions,
): Promise<SeedSource> {
  const named = file ?? options.db;
  if (options.fromSchema && named !== undefined)
    throw new TfwireError(`--from-schema takes no seeds from ${named}`, "Leave out one of the two.");
  if (options.fromSchema) return fromSchema(build, "");
  const path = recordingToRead(named);
  if (!existsSync(path)) {
    if (named !== undefined) throw unusableFile(named);
    return fromSchema(build, ", since there is no recording here");
  }

  const source = await openIndexed(path, { secrets: namedSecrets(options), onProgress: progress("indexing calls:") });
  try {
    const sessions = selectSessions(source, options.session ?? "all");
    const launches = source.launches(sessions);
    const provider = named === undefined ? providerOfBuild(launches, build) : chooseProvider(launches, build);
    if (provider !== undefined) {
      remark(`taking seeds from ${shortPath(path)}`);
      return { source, provider, sessions };
    }
  } catch (error) {
    source.close();
    throw error;
  }
  source.close();
  return fromSchema(build, `, since ${shortPath(path)} does not have this provider`);
}
